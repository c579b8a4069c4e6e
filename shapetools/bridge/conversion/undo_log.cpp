#include "conversion/undo_log.h"

#include "support/queries.h"

namespace shapetools {

UndoLog::UndoLog(Operation *scope, bool rollback, Snapshot *snapshot,
                 Events *events)
    : scope(scope), rollback(rollback), snapshot(snapshot), events(events),
      spareModule(ModuleOp::create(scope->getLoc())),
      spare(&spareModule->getBodyRegion()) {}

void UndoLog::onUndo(std::function<void()> undo) {
  if (rollback)
    actions.push_back(std::move(undo));
}

void UndoLog::undoTo(size_t mark) {
  for (; actions.size() > mark; actions.pop_back())
    actions.back()();
}

void UndoLog::keepAlive(Block *block) {
  if (!rollback || block->getParent())
    return;
  spare->push_back(block);
  onUndo([=] {
    if (isKeptAlive(block))
      spare->getBlocks().remove(block);
  });
}

void UndoLog::keepOperandsAlive(Operation *op) {
  for (Value operand : op->getOperands())
    keepAlive(operand.getParentBlock());
}

void UndoLog::releaseBlocks() {
  while (rollback && !spare->hasOneBlock())
    spare->getBlocks().remove(spare->back());
}

void UndoLog::retire(Block *block) { block->moveBefore(spare, spare->end()); }

void UndoLog::noteInserted(Operation *op, size_t rule, bool isNew) {
  if (!scope->isAncestor(op) && escaped.insert(op))
    onUndo([=] { escaped.remove(op); });
  if (snapshot && !isPendingCast(op))
    snapshot->notify(op, Snapshot::Inserted);
  if (!isNew)
    return;
  makers[op] = rule;
  onUndo([=] { noteFreed(op); });
}

void UndoLog::noteModified(Operation *op) {
  // The driver frees its casts without notice.
  if (!snapshot || isPendingCast(op))
    return;
  snapshot->notify(op, Snapshot::Modified);
  onUndo([=] { snapshot->notify(op, Snapshot::Modified); });
}

void UndoLog::noteChanged(Operation *op, size_t rule) {
  if (makers.try_emplace(op, rule).second)
    onUndo([=] { makers.erase(op); });
}

void UndoLog::noteReplaced(Operation *op, bool withNothing) {
  if (snapshot && rollback && snapshot->hidden.insert(op).second) {
    snapshot->notify(op, Snapshot::Inserted);
    onUndo([=] {
      snapshot->hidden.erase(op);
      snapshot->notify(op, Snapshot::Inserted);
    });
  }
  if (events && withNothing && events->merelyErased.insert(op).second)
    onUndo([=] { events->merelyErased.erase(op); });
}

void UndoLog::noteFreed(Operation *op) {
  makers.erase(op);
  if (snapshot)
    snapshot->notify(op, Snapshot::Erased);
  escaped.remove(op);
  if (!typeMismatches.empty())
    for (Value result : op->getResults())
      typeMismatches.erase(result);
}

std::optional<size_t> UndoLog::makerOf(Operation *op) const {
  auto found = makers.find(op);
  return found == makers.end() ? std::nullopt : std::optional(found->second);
}

void UndoLog::noteRedirected(Value from, Values to) {
  if (!rollback)
    return;
  redirected[from] = std::move(to);
  onUndo([=] { redirected.erase(from); });
}

bool UndoLog::leadsTo(ValueRange values, Value goal) const {
  return llvm::any_of(values, [&](Value value) {
    auto next = redirected.find(value);
    return value == goal ||
           (next != redirected.end() && leadsTo(next->second, goal));
  });
}

void UndoLog::noteDropped(Value result, size_t rule) {
  std::pair key(result.getLoc(), result.getType());
  droppingRules[key] = rule;
  onUndo([=] { droppingRules.erase(key); });
}

void UndoLog::noteTypeMismatch(Value first, size_t rule, std::string what) {
  typeMismatches[first] = {rule, std::move(what)};
  onUndo([=] { typeMismatches.erase(first); });
}

} // namespace shapetools
