// The edits to ops and values, and the checks that all edits share.
#include "conversion/transaction.h"

#include "support/queries.h"

namespace shapetools {
namespace {

bool isVisibleIn(Value value, Region *region) {
  for (; region && region != value.getParentRegion();
       region = region->getParentRegion())
    if (isIsolated(region->getParentOp()))
      return false;
  return region;
}

/// The driver casts a group after the last of its values.
bool haveALast(ValueRange values) {
  Block *last = values.front().getParentBlock();
  DominanceInfo dominance;
  for (Value value : values) {
    Block *block = value.getParentBlock();
    if (block == last)
      continue;
    if (block->getParent() != last->getParent())
      last = last->getParent()->isAncestor(block->getParent()) ? block : last;
    else if (dominance.dominates(last, block))
      last = block;
    else if (!dominance.dominates(block, last))
      return false;
  }
  return llvm::all_of(values, [&](Value value) {
    return value.getParentRegion() == last->getParent() ||
           dominance.dominates(value, last->getParentOp());
  });
}

} // namespace

Groups lookUp(ValueRange values, const TypeConverter *converter,
              PatternRewriter &rewriter) {
  FailureOr<Groups> groups = remapValues(values, converter, rewriter);
  if (failed(groups))
    throw UsageError(listOf(values), " could not be converted");
  return std::move(*groups);
}

ConversionTransaction::ConversionTransaction(Operation *root,
                                             const Setting &setting,
                                             Attempt &attempt,
                                             const Environment &environment)
    : CheckedRewriter(root, setting), attempt(attempt),
      undoLog(attempt.undoLog), rewriter(attempt.rewriter),
      environment(environment) {}

/// Whether an earlier pattern has replaced or erased the op.
bool ConversionTransaction::isGone(Operation *op) {
  return undoLog.rollback && !op->isAncestor(root) && !built.ops.contains(op) &&
         !attempt.newOps.contains(op) && environment.wasReplaced(op);
}

void ConversionTransaction::requireInScope(Operation *op) {
  if (isPendingCast(op))
    throw UsageError(
        describe(op),
        " is one of the driver's own casts, which it resolves at the end");
  if (isGone(op))
    throw UsageError(
        describe(op),
        " is replaced or erased twice, or used after that: an earlier pattern "
        "converted it, unless it is inside a recursively legal op");
  CheckedRewriter::requireInScope(op);
}

void ConversionTransaction::requireLive(Block *block) {
  if (!block->getParent() || undoLog.isKeptAlive(block))
    throw UsageError(
        "the block has already been converted or erased; a block is "
        "converted once, and gives way to the one that this returns");
  CheckedRewriter::requireLive(block);
}

void ConversionTransaction::requireLive(Value value) {
  Block *block = value.getParentBlock();
  if (!block)
    throw UsageError(describe(value.getDefiningOp()),
                     " is not in any block; build it without ip=False");
  undoLog.keepAlive(block);
  if (!undoLog.isKeptAlive(block))
    CheckedRewriter::requireInScope(block->getParentOp());
}

void ConversionTransaction::requireReplaceable(Value value) {
  if (pending.count(value) || formerArguments.count(value) ||
      undoLog.isRedirected(value))
    throw UsageError("the uses of the ", value.getType(), " from ",
                     placeOf(value.getLoc()), " are replaced twice");
}

void ConversionTransaction::requireReplacement(Value value,
                                               const Values &replacement,
                                               Block *place) {
  Values placed;
  for (Value part : replacement) {
    requireLive(part);
    // The driver goes on from an old argument to what has replaced it.
    if (undoLog.isKeptAlive(part.getParentBlock()) ||
        formerArguments.count(part))
      continue;
    if (!isVisibleIn(part, place->getParent()))
      throw UsageError(
          "the replacement ", part.getType(), " from ", placeOf(part.getLoc()),
          " is defined in a region that is not around the value that "
          "it replaces; move or inline that region first");
    placed.push_back(part);
  }
  if (undoLog.leadsTo(replacement, value))
    throw UsageError("a value is replaced with itself; after an edit inside "
                     "rewriter.modify, return None");
  if (placed.size() > 1 && !haveALast(placed))
    throw UsageError("there is no place that all the replacement values ",
                     listOf(ValueRange(placed)), " dominate");
}

void ConversionTransaction::notifyDriver() {
  built.collect();
  for (Operation *op : built.ops) {
    if (!attempt.newOps.contains(op))
      requireLive(op->getBlock());
    notifyDriver(op);
  }
  notifyDriverOfNested();
}

/// Those that were built among old ops, which had been moved into a new one.
void ConversionTransaction::notifyDriverOfNested() {
  for (Operation *op : built.nested)
    if (!attempt.newOps.contains(op))
      notifyDriver(op);
}

/// Each new op and block, outermost first, as a C++ builder would have.
void ConversionTransaction::notifyDriver(Operation *op) {
  if (attempt.movedOps.contains(op) || isPendingCast(op))
    return;
  if (!attempt.newOps.contains(op))
    attempt.notifyOperationInserted(op, /*from=*/{});
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      if (attempt.movedBlocks.contains(&block))
        continue;
      if (!attempt.newBlocks.contains(&block))
        attempt.notifyBlockInserted(&block, /*from=*/nullptr, {});
      for (Operation &nested : block)
        notifyDriver(&nested);
    }
}

void ConversionTransaction::edit(function_ref<void(RewriterBase &)> change) {
  notifyDriver();
  change(rewriter);
  // Those that have left the new op that they were built in.
  for (Operation *op : attempt.newOps)
    if (!built.covers(op))
      built.ops.insert(op);
  built.rebase();
}

void ConversionTransaction::modify(Operation *op) {
  requireInScope(op);
  notifyDriver();
  if (attempt.newOps.contains(op) || modified.contains(op))
    return;
  if (!setting.scope->isAncestor(op))
    throw UsageError(describe(op), " is not inside the '",
                     setting.scope->getName(), "' that the driver runs on");
  modified.insert(op);
  attempt.edited = true;
  rewriter.startOpModification(op);
  undoLog.noteChanged(op, attempt.rule);

  // The driver rolls back all but the types.
  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  for (Value value : values)
    undoLog.onUndo(
        [value, type = value.getType()]() mutable { value.setType(type); });
}

/// The driver would find a wrong number of values only at a use, if at all.
void ConversionTransaction::checkFit(OpResult result, const Values &group) {
  SmallVector<Type> wanted, given;
  if (group.empty() || !environment.converter ||
      failed(environment.converter->convertType(result.getType(), wanted)) ||
      failed(environment.converter->convertTypes(TypeRange(ValueRange(group)),
                                                 given)) ||
      wanted == given)
    return;
  std::string mismatch =
      concat("result ", result.getResultNumber(), " of '",
             result.getOwner()->getName(), "' is replaced with ",
             listOf(ValueRange(group)), ", but ", result.getType(),
             " converts to ", listOf(wanted));
  if (wanted.size() > 1 && wanted.size() != given.size())
    throw UsageError("the wrong number of replacement values: ", mismatch);
  undoLog.noteTypeMismatch(group.front(), attempt.rule, std::move(mismatch));
}

void ConversionTransaction::replace(Operation *op, Groups groups) {
  if (groups.size() != op->getNumResults())
    throw UsageError(
        "the wrong number of replacements: there are ", groups.size(),
        ", but '", op->getName(), "' has ", op->getNumResults(), " result(s)",
        groups.size() > op->getNumResults() && op->getNumResults()
            ? "; give one list of values for each result, as in [[a, b]]"
            : "");
  if (erased.contains(op))
    throw UsageError(describe(op), " is replaced or erased twice");
  if (op != root || op == setting.scope)
    requireRemovable(op);
  for (auto [result, group] : llvm::zip(op->getResults(), groups)) {
    requireReplaceable(result);
    requireReplacement(result, group, op->getBlock());
    checkFit(result, group);
  }
  erased.insert(op);
  replaced.insert(op);
  for (auto [result, group] : llvm::zip(op->getResults(), groups))
    pending[result] = std::move(group);
}

void ConversionTransaction::replaceUses(Value from, Values to) {
  if (Operation *producer = from.getDefiningOp())
    requireInScope(producer);
  requireLive(from.getParentBlock());
  requireRestructurable(from.getParentBlock()->getParentOp());
  requireReplaceable(from);
  requireReplacement(from, to, from.getParentBlock());
  pending[from] = std::move(to);
}

/// The driver has no such thing with rollback on, so the users are edited.
void ConversionTransaction::replaceSomeUses(Value from, Value to,
                                            std::vector<bool> selected) {
  requireLive(from);
  requireLive(to);
  if (from.getType() != to.getType())
    throw UsageError("with `where`, uses of a value of type ", from.getType(),
                     " cannot be given one of type ", to.getType());
  if (selected.size() != from.getNumUses())
    throw UsageError("the `where` function of replace_uses changed the uses");
  auto uses = llvm::to_vector(llvm::make_pointer_range(from.getUses()));
  for (auto [use, isSelected] : llvm::zip(uses, selected))
    if (Operation *user = use->getOwner();
        isSelected && !isPendingCast(user) && !isGone(user)) {
      modify(user);
      use->set(to);
    }
}

Groups ConversionTransaction::converted(Values values) {
  Groups groups;
  for (Value value : values) {
    requireLive(value);
    // With rollback off, the driver has no memory of an old argument.
    Values parts =
        formerArguments.count(value) ? resolve(value, {value}) : Values{value};
    edit([&](RewriterBase &) {
      Values &group = groups.emplace_back();
      for (Values &part : lookUp(parts, environment.converter, rewriter))
        llvm::append_range(group, part);
    });
  }
  return groups;
}

Values ConversionTransaction::adapted(ValueRange values) {
  Values flat;
  for (Values &group : converted({values.begin(), values.end()}))
    llvm::append_range(flat, group);
  return flat;
}

Types ConversionTransaction::adaptedTypes(TypeRange types) {
  SmallVector<Type> converted;
  if (!environment.converter ||
      failed(environment.converter->convertTypes(types, converted)))
    return CheckedRewriter::adaptedTypes(types);
  return {converted.begin(), converted.end()};
}

Groups ConversionTransaction::groupsFor(Operation *op, ValueRange values) {
  Groups groups;
  if (!llvm::equal(adaptedTypes(op->getResultTypes()), values.getTypes())) {
    for (Value value : values)
      groups.push_back({value});
    return groups;
  }
  for (Type type : op->getResultTypes()) {
    ValueRange group = values.take_front(adaptedTypes(type).size());
    groups.emplace_back(group.begin(), group.end());
    values = values.drop_front(group.size());
  }
  return groups;
}

void ConversionTransaction::replace(Operation *op, Values values) {
  replace(op, groupsFor(op, values));
}

} // namespace shapetools
