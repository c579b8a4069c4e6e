// One call of a rule that was translated to C++. Its edits go through the same
// transaction as Python's, which is only started once it is needed.
#pragma once

#include "greedy/transaction.h"
#include "rewriter/fast_path.h"

#include "greedy/jit_runtime.inc"

namespace shapetools {

struct CompiledRule {
  JitRuntime::Function function;
  /// It reads only the root and its transitive producers, and edits nothing.
  bool isLocal;
};

class CompiledCall final : public JitRuntime {
public:
  CompiledCall(Operation *root, function_ref<GreedyTransaction &()> start,
               const std::function<void()> &onPoll)
      : root(root), previous(root->getPrevNode()), start(start),
        onPoll(onPoll) {}

  /// Replaces the root at once, if that is all there is to do, and surely
  /// right.
  bool finishOnFastPath(FastPath &plain, PatternRewriter &driver) {
    if (started || !replacesRoot)
      return false;
    SmallVector<Operation *, 4> ops = built();
    if (!plain.isSound(root, ops, replacement))
      return false;
    for (Operation *op : ops)
      driver.getListener()->notifyOperationInserted(op, /*previous=*/{});
    driver.replaceOp(root, replacement);
    return true;
  }

  bool hasDoneAnything() const {
    return started || root->getPrevNode() != previous;
  }

  /// Starts it, with the work so far.
  GreedyTransaction &transaction() {
    if (started)
      return *started;
    started = &start();
    for (Operation *op : built())
      started->adopt(op);
    if (std::exchange(replacesRoot, false))
      started->replace(root, {replacement.begin(), replacement.end()});
    return *started;
  }

  /// Starts the transaction without the pending replacement, for a rollback.
  void adoptWithoutReplacing() {
    replacesRoot = false;
    transaction();
  }

  void replace(Operation *op, ValueRange values) override {
    if (op != root || started || replacesRoot)
      return transaction().replace(op, {values.begin(), values.end()});
    replacesRoot = true;
    replacement.assign(values.begin(), values.end());
  }
  void erase(Operation *op) override { transaction().erase(op); }
  void eraseBlock(Block *block) override { transaction().eraseBlock(block); }
  void modify(Operation *op) override { transaction().modify(op); }
  void watch(Block *block, Operation *anchor) override {
    transaction().watch(block, anchor);
  }
  Operation *erasedTerminator(Block *block) override {
    return transaction().erasedTerminator(block);
  }
  void replaceUses(Value from, Value to,
                   function_ref<bool(OpOperand &)> where) override {
    std::vector<bool> selected;
    for (OpOperand &use : from.getUses())
      selected.push_back(where(use));
    transaction().replaceUses(from, to, std::move(selected));
  }
  Operation *clone(Operation *op, Block *block, Operation *anchor) override {
    return transaction().clone(op, std::nullopt, std::nullopt, block, anchor);
  }
  Value foldNew(Operation *op) override { return transaction().foldNew(op)[0]; }
  void moveOp(Operation *op, Block *block, Operation *anchor) override {
    transaction().moveOp(op, block, anchor);
  }
  void inlineBlock(Block *source, Block *block, Operation *anchor,
                   ValueRange values) override {
    transaction().inlineBlock(source, block, anchor,
                              {values.begin(), values.end()});
  }
  void moveBlock(Block *block, Region *region, Block *before) override {
    transaction().moveBlock(block, region, before);
  }
  Block *createBlock(Region *region, Block *before, TypeRange types) override {
    return transaction().createBlock(region, before,
                                     {types.begin(), types.end()});
  }
  Block *splitBlock(Operation *op) override {
    return transaction().splitBlock(op);
  }
  void poll() override { onPoll(); }

private:
  SmallVector<Operation *, 4> built() const {
    SmallVector<Operation *, 4> ops;
    for (Operation *op = previous ? previous->getNextNode()
                                  : &root->getBlock()->front();
         op != root; op = op->getNextNode())
      ops.push_back(op);
    return ops;
  }

  Operation *const root, *const previous;
  const function_ref<GreedyTransaction &()> start;
  const std::function<void()> &onPoll;
  GreedyTransaction *started = nullptr;
  bool replacesRoot = false;
  SmallVector<Value, 2> replacement;
};

} // namespace shapetools
