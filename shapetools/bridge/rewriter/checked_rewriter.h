// The rewriter's methods for one call of a Python rule: upstream's own, behind
// checks of their preconditions. Replacing and erasing wait for the call's end.
#pragma once

#include "rewriter/new_ops.h"
#include "rewriter/tracker.h"
#include "upstream/folding.h"

#include "mlir/IR/PatternMatch.h"

#include <vector>

namespace shapetools {

using Values = std::vector<Value>;
using Types = std::vector<Type>;

Block::iterator positionOf(Block *block, Operation *anchor);
Region::iterator positionOf(Region *region, Block *before);

class CheckedRewriter {
public:
  struct Setting {
    /// The op that the driver was started on.
    Operation *scope;
    /// Upstream's walk driver holds an iterator that edits must not disturb.
    bool walking;
    function_ref<Fold(Operation *)> fold;
    /// The run's, which is made on first use. A conversion has none.
    std::shared_ptr<Tracker> *tracker = nullptr;
    /// Whether the shape analysis may insert a `cf.assert`. False in folders,
    /// PDL patterns and conversions.
    bool mayAssertAssumptions = false;
  };
  virtual ~CheckedRewriter() { ++rewriteEpoch; }

  void decline(std::string reason);
  virtual void replace(Operation *op, Values values) = 0;
  void erase(Operation *op);
  void eraseBlock(Block *block);
  Operation *erasedTerminator(Block *block);
  virtual void modify(Operation *op) = 0;
  void setOperands(Operation *op, Values values);
  void watch(Block *block, Operation *anchor);
  Operation *clone(Operation *op, std::optional<Values> operands,
                   std::optional<Types> types, Block *block, Operation *anchor);
  Values foldNew(Operation *op);
  void moveOp(Operation *op, Block *block, Operation *anchor);
  Block *createBlock(Region *region, Block *before, Types types);
  Block *splitBlock(Operation *op);
  void moveBlock(Block *block, Region *region, Block *before);
  std::string addSymbol(Operation *op);

  /// Takes on an op that was built in C++.
  void adopt(Operation *op);
  /// The converted values, in one flat list. Outside a conversion, `values`.
  virtual Values adapted(ValueRange values) {
    return {values.begin(), values.end()};
  }
  virtual Types adaptedTypes(TypeRange types) {
    return {types.begin(), types.end()};
  }

  /// Checks what a folder returned. Empty `results` is a fold in place.
  Fold foldOf(std::optional<std::vector<OpFoldResult>> results);

  bool isErased(Operation *op) const;
  /// For the official builders to report to.
  NewOps &newOps() { return built; }
  bool isNew(Operation *op) const { return built.covers(op); }

  bool mayAssertAssumptions() { return setting.mayAssertAssumptions; }
  std::shared_ptr<Tracker> tracker(std::vector<std::string> watched);
  /// Tells it of the edits so far, which the driver has yet to be notified of.
  virtual void reportEdits(Tracker &) {}

  Operation *const root;
  std::optional<std::string> declined;

protected:
  CheckedRewriter(Operation *root, const Setting &setting);

  /// Makes a change that takes effect at once.
  virtual void edit(function_ref<void(RewriterBase &)> change) = 0;

  virtual void requireInScope(Operation *op);
  virtual void requireLive(Block *block);
  virtual void requireLive(Value value);
  void requireRemovable(Operation *op);
  void requireRestructurable(Operation *owner);
  void requireInlinable(Block *source, Block *block);
  void requireNotDeclined() const;
  bool isErased(Block *block) const;

  static constexpr const char *changedBehindBack =
      "the IR was changed behind the rewriter's back; edit an op inside `with "
      "rewriter.modify(op):`";
  static constexpr const char *replacedBehindBack =
      "the uses of the op were replaced behind the rewriter's back; return the "
      "new value, or call rewriter.replace_uses";
  static constexpr const char *builtInVain =
      "it returned None and changed no existing op, so the ops that it built "
      "were discarded";

  const Setting &setting;
  OpCopy rootBefore;
  const bool rootWasUsed;
  NewOps built;
  llvm::SmallSetVector<Operation *, 2> erased;
  llvm::SmallSetVector<Block *, 2> erasedBlocks;
  bool addedSymbol = false;
};

} // namespace shapetools
