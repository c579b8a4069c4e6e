// What one call of a Python pattern does to the IR. The driver hears nothing
// until the call has returned and its work has been checked, so that a mistake
// can be taken back and reported instead of tripping an assertion.
#pragma once

#include "folding.h"
#include "new_ops.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/MapVector.h"

#include <functional>
#include <vector>

namespace shapetools {

using Values = std::vector<Value>;
using Types = std::vector<Type>;

class Transaction {
public:
  struct Setting {
    /// The op that the driver was started on.
    Operation *scope;
    /// Upstream's walk driver holds an iterator that edits must not disturb.
    bool walking;
    function_ref<Fold(Operation *)> fold;
  };
  Transaction(Operation *root, const Setting &setting, Census *census);
  ~Transaction();

  // The rewriter's methods (edits.cpp). Each checks its arguments first.
  void decline(std::string reason);
  void replace(Operation *op, Values values);
  void erase(Operation *op);
  void eraseBlock(Block *block);
  Operation *erasedTerminator(Block *block);
  void modify(Operation *op);
  void setOperands(Operation *op, Values values);
  void replaceUses(Value from, Value to, std::vector<bool> selected);
  void watch(Block *block, Operation *anchor);
  Operation *clone(Operation *op, std::optional<Values> operands,
                   std::optional<Types> types, Block *block, Operation *anchor);
  Values foldNew(Operation *op);
  void moveOp(Operation *op, Block *block, Operation *anchor);
  Block *createBlock(Region *region, Block *before, Types types);
  Block *splitBlock(Operation *op);
  void moveBlock(Block *block, Region *region, Block *before);
  void inlineBlock(Block *source, Block *block, Operation *anchor,
                   Values arguments);
  std::string addSymbol(Operation *op);

  // Ending the call (commit.cpp). After a Mistake, call rollBack.
  /// Whether the pattern did anything. `values` is what it returned.
  bool finishPattern(std::optional<Values> values);
  /// Empty `results` is a fold in place.
  bool finishFold(std::optional<std::vector<OpFoldResult>> results);
  void commit(PatternRewriter &rewriter);
  void rollBack();

  bool isErased(Operation *op) const;
  /// Whether it built something, and checking took more than a look at that.
  bool grewAtACost() const {
    return !built.ops.empty() && (addedSymbol || !reshaped.empty());
  }

  Operation *const root;
  std::optional<std::string> declined;
  /// Python destroyed the root, so it must not be touched again.
  bool rootDestroyed = false;
  /// A symbol changed, which only a look at the whole module can judge.
  bool touchedSymbol = false;

private:
  class Recorder;
  class Preview;

  void requireInScope(Operation *op) const;
  void requireLive(Block *block) const;
  void requireLive(Value value) const;
  void requireRemovable(Operation *op);
  void requireReshapable(Operation *owner);
  bool isErased(Block *block) const;
  bool discardNewOps();

  // check.cpp
  void check();
  void checkNothingErasedIsUsed();
  void checkVerifies(Operation *op, const char *what);
  void checkNewOp(Operation *op);
  void checkOperands(Operation *op, DominanceInfo &dominance);
  bool wasAvailableAtRoot(Value value) const;
  bool onlyHoists() const;
  bool staysAvailable(Value value, Operation *hoistedOp) const;

  const Setting &setting;
  OpCopy rootBefore;
  const bool rootWasUsed;
  NewOps built;
  const SmallVector<Operation *, 4> rootProducers;
  llvm::SmallMapVector<Operation *, Values, 2> replaced;
  llvm::SmallSetVector<Operation *, 2> erased, moved;
  llvm::SmallSetVector<Block *, 2> erasedBlocks, newBlocks, movedBlocks;
  llvm::SmallMapVector<Operation *, std::unique_ptr<OpCopy>, 2> modified;
  /// Ops whose blocks or terminators changed.
  llvm::SmallSetVector<Operation *, 2> reshaped;
  std::vector<std::function<void()>> undoMoves;
  std::vector<std::pair<Block *, std::function<void()>>> undoArguments;
  /// The moves that took an op from inside the root to directly before it,
  /// numbered in order.
  DenseMap<Operation *, size_t> hoisted;
  /// An op or block that was there before the call has been changed or moved.
  bool changedExisting = false;
  bool addedSymbol = false;
};

} // namespace shapetools
