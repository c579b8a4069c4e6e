#include "debug/snapshot.h"

#include "compat/conversion_driver.h"

#include "support/queries.h"

namespace shapetools {
namespace {

llvm::hash_code shallowHash(Operation *op) {
  auto hash = llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                                 op->hashProperties(),
                                 llvm::hash_combine_range(op->getOperands()),
                                 llvm::hash_combine_range(op->getResultTypes()),
                                 llvm::hash_combine_range(op->getSuccessors()));
  for (Region &region : op->getRegions())
    if (!region.empty())
      hash = llvm::hash_combine(
          hash, llvm::hash_combine_range(region.getArgumentTypes()));
  return hash;
}

/// Up to so many ops, all are compared each time, which also shows the changes
/// that a driver makes without notice.
constexpr size_t smallSize = 256;
/// Between the positions of two ops, for those that are inserted later.
constexpr size_t positionStep = 1 << 20;

bool isSmall(Operation *root) {
  size_t size = 0;
  return !root->walk([&](Operation *) {
                return ++size > smallSize ? WalkResult::interrupt()
                                          : WalkResult::advance();
              })
              .wasInterrupted();
}

} // namespace

void Snapshot::start(Operation *op, bool listening) {
  *this = Snapshot(keepsText, isExact);
  top = topLevelOf(op);
  // A pass may be started on each of thousands of functions.
  watched = isExact || isSmall(top) ? top : namingScopeOf(op);
  isListening = listening;
  update();
}

void Snapshot::notify(Operation *op, Notice notice) {
  auto [found, isNew] = notices.try_emplace(op, notice);
  if (notice != Modified)
    found->second = notice;
}

bool Snapshot::wasNotifiedOf(Operation *op) const {
  while (op && !notices.contains(op))
    op = op->getParentOp();
  return op;
}

/// Just after the last op before it that has a position.
size_t Snapshot::positionOfNew(Operation *op) const {
  for (size_t distance = 1; op; ++distance) {
    Operation *previous = op->getPrevNode();
    op = previous ? previous : op->getParentOp();
    while (previous && op->getNumRegions() &&
           !op->getRegions().back().empty() &&
           !op->getRegions().back().back().empty())
      op = &op->getRegions().back().back().back();
    if (auto found = entries.find(op); found != entries.end())
      return found->second.position + distance;
  }
  return 0;
}

void Snapshot::compare(Operation *op, std::vector<Change> &changed) {
  bool isNew = !entries.contains(op);
  if (isNew) {
    size_t position = positionOfNew(op);
    entries.try_emplace(op, Entry{{}, position, 0, op->getName(), {}});
  }
  Entry &entry = entries.find(op)->second;
  if (std::exchange(entry.visit, visit) == visit)
    return;
  bool isHidden = false;
  for (Operation *outer = op; outer && !isHidden; outer = outer->getParentOp())
    isHidden =
        hidden.contains(outer) || (!outer->getParentOp() && outer != top);
  if (!std::exchange(entry.isHidden, isHidden) && isHidden)
    changed.push_back({entry.position, nullptr, entry.line});
  llvm::hash_code hash = isHidden ? entry.hash : shallowHash(op);
  if (isHidden || (!isNew && hash == entry.hash))
    return;
  if (isNew || entry.name != op->getName())
    printer.forget(op);
  entry.hash = hash;
  entry.name = op->getName();
  size_t position = entry.position;
  std::string before = std::move(entry.line);
  // A conversion builds its casts without notice.
  for (Value operand : op->getOperands())
    if (Operation *producer = operand ? operand.getDefiningOp() : nullptr;
        producer && isPendingCast(producer))
      compare(producer, changed);
  changed.push_back({position, op, std::move(before)});
}

std::vector<Snapshot::Change> Snapshot::compareNotified() {
  std::vector<Change> changed;
  for (auto [op, notice] : notices)
    if (notice == Inserted)
      op->walk<WalkOrder::PreOrder>(
          [&](Operation *nested) { compare(nested, changed); });
    else if (notice == Modified)
      compare(op, changed);
  for (auto [op, notice] : notices)
    if (auto found = entries.find(op); notice == Erased &&
                                       found != entries.end() &&
                                       found->second.visit != visit) {
      if (!found->second.isHidden)
        changed.push_back(
            {found->second.position, nullptr, std::move(found->second.line)});
      entries.erase(found);
    }
  return changed;
}

std::vector<Snapshot::Change> Snapshot::compareAll(std::string &unannounced) {
  auto noteUnannounced = [&](auto... parts) {
    if (unannounced.empty())
      unannounced = concat(parts...);
  };

  std::vector<Change> changed;
  size_t position = 0, oldPosition = 0, unnotifiedPosition = 0;
  watched->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (hidden.contains(op)) {
      // Their entries stay, as they may come back.
      op->walk([&](Operation *nested) {
        auto found = entries.find(nested);
        if (found == entries.end())
          return;
        Entry &entry = found->second;
        entry.visit = visit;
        if (!std::exchange(entry.isHidden, true))
          changed.push_back({entry.position, nullptr, entry.line});
      });
      return WalkResult::skip();
    }
    Entry now{
        shallowHash(op), position += positionStep, visit, op->getName(), {}};
    auto [found, isNew] = entries.try_emplace(op, now);
    Entry &entry = found->second;
    if (isNew || entry.hash != now.hash) {
      if (!wasNotifiedOf(op))
        noteUnannounced(isNew ? "built " : "changed ", describe(op));
      if (isNew || entry.name != now.name)
        printer.forget(op);
      changed.push_back({isNew ? oldPosition + 1 : entry.position, op,
                         std::move(entry.line)});
    } else {
      now.line = std::move(entry.line);
      if (entry.position < unnotifiedPosition && !wasNotifiedOf(op))
        noteUnannounced("moved an op past ", describe(op));
      if (entry.position <= unnotifiedPosition + positionStep ||
          !wasNotifiedOf(op))
        unnotifiedPosition = std::max(unnotifiedPosition, entry.position);
    }
    if (!isNew)
      oldPosition = entry.position;
    entry = std::move(now);
    return WalkResult::advance();
  });
  for (auto &[op, entry] : llvm::make_early_inc_range(entries))
    if (entry.visit != visit) {
      if (!notices.contains(op))
        noteUnannounced("erased a '", entry.name, "'");
      changed.push_back({entry.position, nullptr, std::move(entry.line)});
      entries.erase(op);
    }
  return changed;
}

Snapshot::Changes Snapshot::update() {
  Changes changes;
  bool isLocal = std::exchange(missedNoNotice, isListening) && !isExact &&
                 (watched != top || entries.size() > smallSize);
  ++visit;
  std::vector<Change> changed =
      isLocal ? compareNotified() : compareAll(changes.unannounced);
  notices.clear();
  changes.any = !changed.empty();
  if (!keepsText)
    return changes;

  auto flags = OpPrintingFlags().useLocalScope().skipRegions().assumeVerified();
  flags.elideLargeElementsAttrs();
  // Custom printers crash on invalid ops.
  for (auto &[order, op, before] : changed)
    if (op && visit > 1 && !verifierError(op, /*recursively=*/false).empty())
      flags.printGenericOpForm();
  llvm::stable_sort(changed, [](const Change &first, const Change &second) {
    return first.position < second.position;
  });
  std::optional<AsmState> state;
  Operation *stateScope = nullptr;
  for (auto &[order, op, before] : changed) {
    if (op && !isLocal && namingScopeOf(op) != stateScope)
      state.emplace(stateScope = namingScopeOf(op), flags);
    std::string after;
    if (op)
      after = entries.find(op)->second.line =
          isLocal ? printer.printAlone(op, flags)
                  : printer.print(op, *state, /*first=*/visit == 1);
    if (before != after)
      changes.lines.emplace_back(std::move(before), std::move(after));
  }
  return changes;
}

} // namespace shapetools
