#include "conversion/undo_log.h"

#include "support/queries.h"

namespace shapetools {

Ledger::Ledger(Operation *scope, bool rollback, Snapshot *snapshot,
               Events *events)
    : scope(scope), rollback(rollback), snapshot(snapshot), events(events),
      spareModule(ModuleOp::create(scope->getLoc())),
      spare(&spareModule->getBodyRegion()) {}

void Ledger::onUndo(std::function<void()> undo) {
  if (rollback)
    journal.push_back(std::move(undo));
}

void Ledger::undoTo(size_t mark) {
  for (; journal.size() > mark; journal.pop_back())
    journal.back()();
}

void Ledger::shelter(Block *block) {
  if (!rollback || block->getParent())
    return;
  spare->push_back(block);
  onUndo([=] {
    if (isSheltered(block))
      spare->getBlocks().remove(block);
  });
}

void Ledger::shelterOperandsOf(Operation *op) {
  for (Value operand : op->getOperands())
    shelter(operand.getParentBlock());
}

void Ledger::releaseBlocks() {
  while (rollback && !spare->hasOneBlock())
    spare->getBlocks().remove(spare->back());
}

void Ledger::retire(Block *block) { block->moveBefore(spare, spare->end()); }

void Ledger::noteInserted(Operation *op, size_t rule, bool isNew) {
  if (!scope->isAncestor(op) && escaped.insert(op))
    onUndo([=] { escaped.remove(op); });
  if (snapshot && !isPendingCast(op))
    snapshot->hear(op, Snapshot::Inserted);
  if (!isNew)
    return;
  makers[op] = rule;
  onUndo([=] { noteFreed(op); });
}

void Ledger::noteModified(Operation *op) {
  // The driver frees its casts without notice.
  if (!snapshot || isPendingCast(op))
    return;
  snapshot->hear(op, Snapshot::Modified);
  onUndo([=] { snapshot->hear(op, Snapshot::Modified); });
}

void Ledger::noteChanged(Operation *op, size_t rule) {
  if (makers.try_emplace(op, rule).second)
    onUndo([=] { makers.erase(op); });
}

void Ledger::noteReplaced(Operation *op, bool withNothing) {
  if (snapshot && rollback && snapshot->hidden.insert(op).second) {
    snapshot->hear(op, Snapshot::Inserted);
    onUndo([=] {
      snapshot->hidden.erase(op);
      snapshot->hear(op, Snapshot::Inserted);
    });
  }
  if (events && withNothing && events->merelyErased.insert(op).second)
    onUndo([=] { events->merelyErased.erase(op); });
}

void Ledger::noteFreed(Operation *op) {
  makers.erase(op);
  if (snapshot)
    snapshot->hear(op, Snapshot::Erased);
  escaped.remove(op);
  if (!misfits.empty())
    for (Value result : op->getResults())
      misfits.erase(result);
}

std::optional<size_t> Ledger::makerOf(Operation *op) const {
  auto found = makers.find(op);
  return found == makers.end() ? std::nullopt : std::optional(found->second);
}

void Ledger::noteRedirected(Value from, Values to) {
  if (!rollback)
    return;
  redirected[from] = std::move(to);
  onUndo([=] { redirected.erase(from); });
}

bool Ledger::leadsTo(ValueRange values, Value goal) const {
  return llvm::any_of(values, [&](Value value) {
    auto next = redirected.find(value);
    return value == goal ||
           (next != redirected.end() && leadsTo(next->second, goal));
  });
}

void Ledger::noteDropped(Value result, size_t rule) {
  std::pair key(result.getLoc(), result.getType());
  droppers[key] = rule;
  onUndo([=] { droppers.erase(key); });
}

void Ledger::noteMisfit(Value first, size_t rule, std::string what) {
  misfits[first] = {rule, std::move(what)};
  onUndo([=] { misfits.erase(first); });
}

} // namespace shapetools
