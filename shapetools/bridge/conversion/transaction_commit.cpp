// The end of a transaction: its replacements go to the driver, or it is given
// up.
#include "conversion/transaction.h"

#include "support/queries.h"

namespace shapetools {

static int depthOf(Operation *op) {
  int depth = 0;
  while ((op = op->getParentOp()))
    ++depth;
  return depth;
}

bool ConversionTransaction::finish(std::optional<Groups> groups) {
  notifyDriver();
  if (!attempt.edited && rootBefore.differs())
    throw UsageError(changedBehindBack);
  if (!attempt.edited && rootWasUsed && root->use_empty())
    throw UsageError(replacedBehindBack);
  if (groups) {
    requireNotDeclined();
    replace(root, std::move(*groups));
  }

  auto isOld = [&](Operation *op) { return !attempt.newOps.contains(op); };
  bool changes = attempt.edited || addedSymbol || !pending.empty() ||
                 llvm::any_of(erased, isOld) ||
                 llvm::any_of(erasedBlocks, [&](Block *block) {
                   return isOld(block->getParentOp());
                 });
  if (changes && !declined) {
    checkErasures();
    commit();
    return true;
  }
  if (attempt.edited && !undoLog.rollback)
    throw UsageError(
        "it declined (\"", *declined,
        "\") after changing the IR, which takes a rollback, and allow_rollback "
        "is off; put every guard before the first edit");
  attempt.reason = declined.value_or(built.ops.empty() ? "" : builtInVain);
  discard();
  return false;
}

/// Goes on to the values that replace these in turn. With rollback off, the
/// driver would hand out one that it has freed.
Values ConversionTransaction::resolve(Value origin, const Values &values,
                                      size_t depth) {
  if (depth > pending.size() + formerArguments.size())
    throw UsageError("values are replaced with each other, in a circle");
  Values resolved;
  for (Value value : values) {
    const auto &known =
        formerArguments.count(value) ? formerArguments : pending;
    const auto *next = known.find(value);
    // Only what goes away is skipped, and only once that is certain.
    if (next != known.end() &&
        (&known == &formerArguments || erased.contains(value.getDefiningOp())))
      llvm::append_range(resolved, resolve(origin, next->second, depth + 1));
    else
      resolved.push_back(value);
  }
  if (undoLog.leadsTo(resolved, origin))
    throw UsageError("values are replaced with each other, in a circle");
  return resolved;
}

void ConversionTransaction::checkNoCircle(Value origin, const Values &values,
                                          size_t depth) {
  if (depth > pending.size() || undoLog.leadsTo(values, origin))
    throw UsageError("values are replaced with each other, in a circle");
  for (Value value : values)
    if (auto *next = pending.find(value); next != pending.end())
      checkNoCircle(origin, next->second, depth + 1);
}

/// The driver casts for the users of an erased op, but not for those of what is
/// inside it.
void ConversionTransaction::checkErasures() {
  auto requireUnused = [&](auto users, Operation *owner) {
    for (Operation *user : users)
      if (!isErased(user) && !isGone(user))
        throw UsageError("something inside ", describe(owner),
                         " is erased, but still used by ", describe(user));
  };
  auto checkBlock = [&](Block *block) {
    Operation *owner = block->getParentOp();
    requireUnused(block->getUsers(), owner);
    for (Value argument : block->getArguments())
      if (!formerArguments.count(argument) && !pending.count(argument) &&
          !undoLog.isRedirected(argument))
        requireUnused(argument.getUsers(), owner);
    for (Operation &op : *block)
      if (!replaced.contains(&op) && !op.use_empty())
        requireUnused(op.getUsers(), owner);
  };
  for (Operation *op : erased) {
    op->walk(checkBlock);
    for (Value result : op->getResults())
      if (undoLog.isRedirected(result))
        requireReplaceable(result);
  }
  for (Block *block : erasedBlocks)
    block->walk(checkBlock);

  for (auto &[old, values] : pending) {
    values = resolve(old, values);
    checkNoCircle(old, values);
    for (Value value : values)
      if (Operation *producer = value.getDefiningOp();
          producer ? isErased(producer) : isErased(value.getParentBlock()))
        throw UsageError("the replacement ", value.getType(), " from ",
                         placeOf(value.getLoc()), " is itself erased");
  }
  for (auto &[old, values] : formerArguments)
    if (values.empty() && llvm::any_of(old.getUsers(), [&](Operation *user) {
          return attempt.newOps.contains(user) && !isErased(user);
        }))
      throw UsageError("a new op uses an argument that has been dropped");
}

void ConversionTransaction::finishModifications() {
  for (Operation *op : modified)
    rewriter.finalizeOpModification(op);
  modified.clear();
}

/// The driver follows replacements of replacements anew for each use, which is
/// quadratic where a value is handed on from op to op.
SmallVector<Value> ConversionTransaction::latest(const Values &values) {
  auto isNew = [&](Value value) {
    return attempt.newOps.contains(value.getDefiningOp());
  };
  if (!undoLog.rollback || llvm::all_of(values, isNew))
    return llvm::to_vector(values);
  SmallVector<Value> flat;
  for (Values &group : lookUp(values, /*converter=*/nullptr, rewriter))
    llvm::append_range(flat, group);
  return flat;
}

void ConversionTransaction::commit() {
  // The driver takes the root for legal unless it is notified.
  if (!isErased(root) && !modified.contains(root))
    rewriter.modifyOpInPlace(root, [] {});
  finishModifications();

  // Ops built since the block went may use its arguments.
  for (auto &[old, values] : formerArguments)
    if (!undoLog.rollback && !old.use_empty() && !values.empty())
      replaceArgument(old, values);
  for (auto &[old, values] : pending)
    if (!erased.contains(old.getDefiningOp())) {
      rewriter.replaceAllUsesWith(old, ValueRange(values));
      undoLog.noteRedirected(old, values);
    }

  // Innermost first: the driver allows no edit inside what it has erased.
  SmallVector<std::pair<int, PointerUnion<Operation *, Block *>>, 2> doomed;
  for (Operation *op : erased)
    doomed.emplace_back(-2 * depthOf(op), op);
  for (Block *block : erasedBlocks)
    doomed.emplace_back(-2 * depthOf(block->getParentOp()) - 1, block);
  llvm::stable_sort(doomed, llvm::less_first());
  for (auto unit : llvm::make_second_range(doomed)) {
    if (auto *block = dyn_cast<Block *>(unit)) {
      if (!undoLog.rollback)
        block->dropAllDefinedValueUses();
      rewriter.eraseBlock(block);
      if (undoLog.rollback)
        undoLog.keepAlive(block);
      continue;
    }
    auto *op = cast<Operation *>(unit);
    SmallVector<SmallVector<Value>> groups;
    bool hasValues = replaced.contains(op);
    for (Value result : op->getResults()) {
      groups.push_back(latest(pending.lookup(result)));
      hasValues |= !groups.back().empty();
      if (groups.back().empty() && !result.use_empty())
        undoLog.noteDropped(result, attempt.rule);
    }
    undoLog.noteReplaced(op, /*withNothing=*/!hasValues);
    // The rewriter looks at its insertion point, which may have been erased.
    rewriter.clearInsertionPoint();
    rewriter.replaceOpWithMultiple(op, std::move(groups));
  }
  for (Block *block : retiredBlocks)
    if (llvm::all_of(block->getArguments(),
                     [](Value old) { return old.use_empty(); }))
      block->erase();
}

void ConversionTransaction::discard() {
  finishModifications();
  if (undoLog.rollback)
    return;
  auto outermost = llvm::filter_to_vector(attempt.newOps, [&](Operation *op) {
    return !attempt.newOps.contains(op->getParentOp());
  });
  for (Operation *op : outermost)
    op->dropAllReferences();
  rewriter.clearInsertionPoint();
  for (Operation *op : outermost) {
    op->dropAllUses();
    rewriter.eraseOp(op);
  }
  attempt.newOps.clear();
}

void ConversionTransaction::abandon() {
  // With rollback off, the IR is put back from its copy.
  if (undoLog.rollback) {
    try {
      built.collect();
    } catch (const UsageError &) {
      // The first mistake is the one to report.
    }
    if (!attempt.edited)
      rootBefore.restore();
    for (Operation *op : built.ops) {
      bool isMisplaced =
          !attempt.newOps.contains(op) && isGone(op->getParentOp());
      if (!isMisplaced) {
        notifyDriver(op);
        continue;
      }
      op->walk([&](Operation *inner) { built.nested.remove(inner); });
      op->dropAllDefinedValueUses();
      op->erase();
    }
    notifyDriverOfNested();
  }
  finishModifications();
}

} // namespace shapetools
