#include "snapshot.h"

#include "queries.h"

#include "mlir/IR/AsmState.h"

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

/// The op within which the values of `op` are named.
Operation *namingScopeOf(Operation *op) {
  while (op->getParentOp() && !isIsolated(op))
    op = op->getParentOp();
  return op;
}

bool isInName(char c) {
  return llvm::isAlnum(c) || StringRef("$._-").contains(c);
}

} // namespace

void Snapshot::start(Operation *op) {
  *this = Snapshot(keepsText);
  top = topLevelOf(op);
  update();
}

bool Snapshot::wasHeard(Operation *op) const {
  while (op && !heard.contains(op))
    op = op->getParentOp();
  return op;
}

std::string Snapshot::print(Operation *op, AsmState &state) {
  llvm::StringSet<> &taken = takenNames[namingScopeOf(op)];
  llvm::StringMap<std::string> renamed;
  auto rename = [&](Value value) {
    std::string current;
    llvm::raw_string_ostream stream(current);
    value.printAsOperand(stream, state);
    // The results of %0:2 share one name.
    if (size_t hash = current.find('#'); hash != std::string::npos) {
      current.resize(hash);
      value = value.getDefiningOp()->getResult(0);
    }
    std::string &name = names[value];
    for (int n = 0; name.empty(); ++n) {
      std::string candidate = n ? concat(current, "_", n) : current;
      // Sibling regions reuse names, which at first is what the user sees.
      if (taken.insert(candidate).second || visit == 1)
        name = candidate;
    }
    renamed[current] = name;
  };
  llvm::for_each(op->getOperands(), rename);
  llvm::for_each(op->getResults(), rename);

  std::string text, line;
  llvm::raw_string_ostream stream(text);
  op->print(stream, state);
  for (StringRef rest = StringRef(text).trim(); !rest.empty();) {
    size_t length =
        rest.front() == '%' ? rest.find_if_not(isInName, 1) : rest.find('%');
    StringRef token = rest.take_front(length);
    auto found = renamed.find(token);
    line += found == renamed.end() ? token.str() : found->second;
    rest = rest.drop_front(token.size());
  }
  return line;
}

Snapshot::Changes Snapshot::update() {
  Changes changes;
  auto noteUnannounced = [&](auto... parts) {
    if (changes.unannounced.empty())
      changes.unannounced = concat(parts...);
  };

  // Positions are doubled, so that a new op sorts after the one before it.
  std::vector<std::tuple<size_t, Operation *, std::string>> changed;
  size_t position = 0, oldPosition = 0, unheardPosition = 0;
  ++visit;
  top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (hidden.contains(op)) {
      // Their entries stay, as they may come back.
      op->walk([&](Operation *nested) {
        auto found = entries.find(nested);
        if (found == entries.end())
          return;
        Entry &entry = found->second;
        entry.visit = visit;
        if (!std::exchange(entry.isHidden, true))
          changed.emplace_back(entry.position, nullptr, entry.line);
      });
      return WalkResult::skip();
    }
    Entry now{shallowHash(op), position += 2, visit, op->getName(), {}};
    auto [found, isNew] = entries.try_emplace(op, now);
    Entry &entry = found->second;
    if (isNew || entry.hash != now.hash) {
      if (!wasHeard(op))
        noteUnannounced(isNew ? "built " : "changed ", describe(op));
      if (isNew || entry.name != now.name)
        for (Value result : op->getResults())
          names.erase(result);
      changed.emplace_back(isNew ? oldPosition + 1 : entry.position, op,
                           std::move(entry.line));
    } else {
      now.line = std::move(entry.line);
      if (entry.position < unheardPosition && !wasHeard(op))
        noteUnannounced("moved an op past ", describe(op));
      if (entry.position <= unheardPosition + 2 || !wasHeard(op))
        unheardPosition = std::max(unheardPosition, entry.position);
    }
    if (!isNew)
      oldPosition = entry.position;
    entry = std::move(now);
    return WalkResult::advance();
  });
  for (auto &[op, entry] : llvm::make_early_inc_range(entries))
    if (entry.visit != visit) {
      if (!heard.contains(op))
        noteUnannounced("erased a '", entry.name, "'");
      changed.emplace_back(entry.position, nullptr, std::move(entry.line));
      entries.erase(op);
    }
  heard.clear();
  changes.any = !changed.empty();
  if (!keepsText)
    return changes;

  auto flags = OpPrintingFlags().useLocalScope().skipRegions().assumeVerified();
  flags.elideLargeElementsAttrs();
  // Custom printers crash on invalid ops.
  for (auto &[order, op, before] : changed)
    if (op && visit > 1 && !verifierError(op, /*recursively=*/false).empty())
      flags.printGenericOpForm();
  llvm::stable_sort(changed, llvm::less_first());
  std::optional<AsmState> state;
  Operation *stateScope = nullptr;
  for (auto &[order, op, before] : changed) {
    if (op && namingScopeOf(op) != stateScope)
      state.emplace(stateScope = namingScopeOf(op), flags);
    std::string after =
        op ? entries.find(op)->second.line = print(op, *state) : std::string();
    if (before != after)
      changes.lines.emplace_back(std::move(before), std::move(after));
  }
  return changes;
}

} // namespace shapetools
