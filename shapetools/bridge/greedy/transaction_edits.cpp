// The edits of a transaction, and how each is taken back.
#include "greedy/transaction.h"

#include "support/queries.h"

namespace shapetools {

/// Takes back new and retyped arguments. An erased one is gone for good.
static std::function<void()> argumentRestorer(Block *block) {
  auto before = llvm::to_vector(block->getArguments());
  auto types = llvm::to_vector(block->getArgumentTypes());
  return [=] {
    if (!llvm::equal(before, block->getArguments().take_front(before.size())))
      return;
    for (auto [argument, type] : llvm::zip(block->getArguments(), types))
      argument.setType(type);
    block->eraseArguments([&](BlockArgument argument) {
      return !llvm::is_contained(before, argument) && argument.use_empty();
    });
  };
}

/// An upstream rewriter that reports to the transaction instead of the driver.
class GreedyTransaction::Recorder : RewriterBase::Listener, public IRRewriter {
public:
  explicit Recorder(GreedyTransaction &owner)
      : IRRewriter(owner.root->getContext(), this), owner(owner) {
    owner.built.collect();
  }
  ~Recorder() override { owner.built.rebase(); }

private:
  void startOpModification(Operation *op) override { owner.modify(op); }

  void notifyOperationInserted(Operation *op, InsertPoint from) override {
    Block *block = from.getBlock();
    Operation *next =
        from.getPoint() == block->end() ? nullptr : &*from.getPoint();
    owner.undoMoves.push_back(
        [=] { op->moveBefore(block, positionOf(block, next)); });
    owner.changedExisting |= !owner.built.ops.contains(op) &&
                             !owner.built.covers(block->getParentOp());
    owner.moved.insert(op);
    if (op->getNextNode() == owner.root && block->getParentOp() == owner.root)
      owner.hoisted.try_emplace(op, owner.hoisted.size());
    if (!next)
      owner.restructured.insert(block->getParentOp());
  }

  void notifyBlockInserted(Block *block, Region *from,
                           Region::iterator position) override {
    owner.restructured.insert(block->getParentOp());
    if (!from) {
      owner.newBlocks.insert(block);
      return;
    }
    Block *next = position == from->end() ? nullptr : &*position;
    owner.undoMoves.push_back(
        [=] { block->moveBefore(from, positionOf(from, next)); });
    owner.changedExisting |= !owner.built.covers(from->getParentOp());
    owner.movedBlocks.insert(block);
    owner.restructured.insert(from->getParentOp());
  }

  GreedyTransaction &owner;
};

void GreedyTransaction::edit(function_ref<void(RewriterBase &)> change) {
  Recorder recorder(*this);
  change(recorder);
}

void GreedyTransaction::replace(Operation *op, Values values) {
  if (values.size() != op->getNumResults())
    throw UsageError("the replacement has ", values.size(), " value(s), but '",
                     op->getName(), "' has ", op->getNumResults(),
                     " result(s)");
  for (auto [value, result] : llvm::zip(values, op->getResults())) {
    if (value.getDefiningOp() == op)
      throw UsageError("'", op->getName(),
                       "' is replaced with itself; after an "
                       "edit inside rewriter.modify, return None");
    if (value.getType() != result.getType())
      throw UsageError(typeMismatch("replacement", value.getType(), result));
    requireLive(value);
  }
  erase(op);
  replaced[op] = std::move(values);
}

void GreedyTransaction::modify(Operation *op) {
  requireInScope(op);
  auto &copy = modified[op];
  if (copy)
    return;
  copy = std::make_unique<OpCopy>(op);
  for (Region &region : op->getRegions())
    if (!region.empty())
      undoArguments.emplace_back(&region.front(),
                                 argumentRestorer(&region.front()));
}

void GreedyTransaction::replaceUses(Value from, Value to,
                                    std::vector<bool> selected) {
  requireLive(from);
  requireLive(to);
  // The type may just have been changed in place, with `to` casting it back.
  Operation *owner = from.getDefiningOp();
  if (from.getType() != to.getType() &&
      !modified.count(owner ? owner : from.getParentBlock()->getParentOp()))
    throw UsageError("uses of a value of type ", from.getType(),
                     " are given one of type ", to.getType());
  if (from == to)
    throw UsageError("the uses of a value are replaced with the value itself");
  if (selected.size() != from.getNumUses())
    throw UsageError("the `where` function of replace_uses changed the uses");
  size_t position = 0;
  Recorder(*this).replaceUsesWithIf(
      from, to, [&](OpOperand &) -> bool { return selected[position++]; });
}

void GreedyTransaction::reportEdits(Tracker &tracker) {
  for (Operation *op : llvm::make_first_range(modified))
    tracker.notifyOperationModified(op);
  for (Operation *op : moved)
    tracker.notifyOperationModified(op);
}

// Not inlineBlockBefore, which destroys `source` while Python still holds it.
void GreedyTransaction::inlineBlock(Block *source, Block *block,
                                    Operation *anchor, Values arguments) {
  requireInlinable(source, block);
  if (!llvm::equal(source->getArgumentTypes(),
                   ValueRange(arguments).getTypes()))
    throw UsageError("the block takes ", listOf(source->getArgumentTypes()),
                     ", but is given ", listOf(ValueRange(arguments)));
  for (Value argument : arguments)
    requireLive(argument);
  Recorder recorder(*this);
  recorder.replaceAllUsesWith(source->getArguments(), arguments);
  while (!source->empty())
    recorder.moveOpBefore(&source->front(), block, positionOf(block, anchor));
  erasedBlocks.insert(source);
}

} // namespace shapetools
