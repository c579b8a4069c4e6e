// One call of a Python pattern in a greedy driver or a walk. The driver is told
// nothing until the call has returned and its work has been checked, so that a
// mistake can be taken back and reported instead of tripping an assertion.
#pragma once

#include "rewriter/checked_rewriter.h"

#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"

#include <functional>

namespace shapetools {

class GreedyTransaction final : public CheckedRewriter {
public:
  GreedyTransaction(Operation *root, const Setting &setting);
  ~GreedyTransaction() override;

  // transaction_edits.cpp
  void replace(Operation *op, Values values) override;
  void modify(Operation *op) override;
  void replaceUses(Value from, Value to, std::vector<bool> selected);
  void inlineBlock(Block *source, Block *block, Operation *anchor,
                   Values arguments);

  void reportEdits(Tracker &tracker) override;

  // Ending the call (transaction_commit.cpp). After a UsageError, call
  // rollBack.
  /// Whether the pattern did anything. `values` is what it returned.
  bool finishPattern(std::optional<Values> values);
  /// Empty `results` is a fold in place.
  bool finishFold(std::optional<std::vector<OpFoldResult>> results);
  void commit(PatternRewriter &rewriter);
  void rollBack();

  /// Whether it built ops, and also added a symbol or changed blocks.
  bool wasCostlyToCheck() const {
    return !built.ops.empty() && (addedSymbol || !restructured.empty());
  }

  /// A symbol changed, which only a look at the whole module can judge.
  bool touchedSymbol = false;

private:
  class Recorder;
  class Preview;

  void edit(function_ref<void(RewriterBase &)> change) override;
  bool discardNewOps();

  // transaction_check.cpp
  void check();
  void checkNothingErasedIsUsed();
  void checkNewOp(Operation *op);
  void checkOperands(Operation *op, DominanceInfo &dominance);
  bool wasAvailableAtRoot(Value value) const;
  bool onlyHoists() const;
  bool staysAvailable(Value value, Operation *hoistedOp) const;

  llvm::SmallMapVector<Operation *, Values, 2> replaced;
  llvm::SmallSetVector<Operation *, 2> moved;
  llvm::SmallSetVector<Block *, 2> newBlocks, movedBlocks;
  llvm::SmallMapVector<Operation *, std::unique_ptr<OpCopy>, 2> modified;
  /// Ops whose blocks or terminators changed.
  llvm::SmallSetVector<Operation *, 2> restructured;
  std::vector<std::function<void()>> undoMoves;
  std::vector<std::pair<Block *, std::function<void()>>> undoArguments;
  /// The moves that took an op from inside the root to directly before it,
  /// numbered in order.
  DenseMap<Operation *, size_t> hoisted;
  /// An op or block that was there before the call has been changed or moved.
  bool changedExisting = false;
};

} // namespace shapetools
