// The end of a call: its work is handed to the driver, or taken back.
#include "greedy/transaction.h"

namespace shapetools {

GreedyTransaction::GreedyTransaction(Operation *root, const Setting &setting)
    : CheckedRewriter(root, setting) {}

GreedyTransaction::~GreedyTransaction() = default;

bool GreedyTransaction::finishPattern(std::optional<Values> values) {
  built.collect();
  if (!modified.count(root) && rootBefore.differs())
    throw UsageError(changedBehindBack);
  for (Operation *op : llvm::make_first_range(modified))
    changedExisting |= !built.covers(op);
  if (rootWasUsed && root->use_empty() && modified.empty())
    throw UsageError(replacedBehindBack);

  if (values)
    requireNotDeclined();
  if (declined && changedExisting)
    throw UsageError("it declined (\"", *declined,
                     "\") after changing or moving "
                     "an op; put every guard before the first edit");
  if (values)
    replace(root, std::move(*values));

  bool erasesExisting =
      llvm::any_of(erased, [&](Operation *op) { return !built.covers(op); }) ||
      !erasedBlocks.empty();
  if (!declined && (changedExisting || erasesExisting || addedSymbol)) {
    check();
    return true;
  }
  if (!declined && !built.ops.empty())
    declined = builtInVain;
  if (!discardNewOps())
    throw UsageError(changedBehindBack);
  return false;
}

bool GreedyTransaction::finishFold(
    std::optional<std::vector<OpFoldResult>> results) {
  Fold fold = foldOf(std::move(results));
  if (fold.kind == Fold::Nothing)
    return false;
  built.collect();
  if (fold.kind == Fold::InPlace)
    modify(root);
  else
    replace(root, {fold.values.begin(), fold.values.end()});
  check();
  return true;
}

void GreedyTransaction::commit(PatternRewriter &rewriter) {
  if (auto *listener = rewriter.getListener()) {
    auto announce = [&](Operation *op) {
      listener->notifyOperationInserted(op, /*previous=*/{});
    };
    for (Block *block : llvm::concat<Block *const>(newBlocks, movedBlocks)) {
      listener->notifyBlockInserted(block, /*previous=*/nullptr, {});
      block->walk<WalkOrder::PreOrder>(announce);
    }
    for (Operation *op : built.ops)
      op->walk<WalkOrder::PreOrder>(announce);
    llvm::for_each(moved, announce);
  }
  for (Operation *op : llvm::make_first_range(modified))
    rewriter.modifyOpInPlace(op, [] {});
  for (auto &[op, values] : replaced)
    rewriter.replaceAllOpUsesWith(op, values);

  // What is nested goes with its parent, and what remains is used only by the
  // others that go, in no particular order.
  auto ops = llvm::filter_to_vector<2>(
      erased, [&](Operation *op) { return !isErased(op->getBlock()); });
  auto blocks = llvm::filter_to_vector<1>(erasedBlocks, [&](Block *block) {
    return !isErased(block->getParentOp());
  });
  while (!ops.empty()) {
    auto unused = llvm::find_if(llvm::reverse(ops),
                                [](Operation *op) { return op->use_empty(); });
    auto next = std::prev(unused == ops.rend() ? ops.end() : unused.base());
    (*next)->dropAllDefinedValueUses();
    rewriter.eraseOp(*next);
    ops.erase(next);
  }
  for (Block *block : blocks) {
    block->dropAllDefinedValueUses();
    rewriter.eraseBlock(block);
  }
}

/// Fails, and keeps the ops, if the old IR has been made to use one of them.
bool GreedyTransaction::discardNewOps() {
  for (auto &undo : llvm::reverse(undoMoves))
    undo();
  undoMoves.clear();
  for (auto &[op, before] : modified)
    before->restore();
  modified.clear();
  if (built.ops.empty() && newBlocks.empty())
    return true;

  // From here on, these two hold what is to be discarded.
  erased.clear();
  erasedBlocks.clear();
  replaced.clear();
  erased.insert(built.ops.begin(), built.ops.end());
  erasedBlocks.insert(newBlocks.begin(), newBlocks.end());
  built.ops.clear();
  newBlocks.clear();
  movedBlocks.clear();
  moved.clear();
  try {
    checkNothingErasedIsUsed();
  } catch (const UsageError &) {
    return false;
  }
  PatternRewriter silent(root->getContext());
  // The analysis may have been asked about them.
  silent.setListener(setting.tracker ? setting.tracker->get() : nullptr);
  commit(silent);
  built.watchOnlyRoot();
  return true;
}

void GreedyTransaction::rollBack() {
  try {
    built.collect();
  } catch (const UsageError &) {
    // The first mistake is the one to report.
  }
  modified.erase(root);
  rootBefore.restore();
  discardNewOps();
  // Only now are new arguments unused, and blocks of new ops gone.
  topLevelOf(root)->walk([&](Block *block) {
    for (auto &[edited, undo] : undoArguments)
      if (edited == block)
        undo();
  });
}

} // namespace shapetools
