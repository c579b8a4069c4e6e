#include "upstream/guards.h"

#include "compat/actions.h"

#include "support/queries.h"
#include "upstream/canonicalizations.h"

#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {
namespace {

/// A builder folds ops in regions that have no op yet, and the bindings abort
/// on a value that has no owner.
bool isInWholeIR(Operation *op) {
  auto hasOwner = [](Value value) {
    return value &&
           (value.getDefiningOp() ||
            (value.getParentBlock() && value.getParentBlock()->getParentOp()));
  };
  Operation *top = topLevelOf(op);
  return !top->getBlock() && isIsolated(top) &&
         llvm::all_of(op->getOperands(), hasOwner);
}

} // namespace

const OpGuards &GuardTable::on(OperationName op) {
  StringRef name = op.getStringRef();
  if (auto found = loaded.find(name); found != loaded.end())
    return found->second;
  // Not in one step: Python may let another thread in.
  OpGuards guards = load(name);
  return loaded.try_emplace(name, std::move(guards)).first->second;
}

StringRef Enforcement::objection(Operation *op,
                                 function_ref<Guards(const OpGuards &)> select,
                                 bool isSpeculative) {
  try {
    for (const Guard &guard : select(table.on(op->getName()))) {
      if (!isSpeculative && !guard.onlyIf.holdsFor(op))
        continue;
      // Where the guard cannot be asked, skipping the rule is the safe answer.
      // A stock conversion unlinks the blocks whose arguments it has converted.
      if (isSpeculative || hasFailed || isConverting || !isInWholeIR(op) ||
          guard.objects(op))
        return guard.reason;
    }
    return {};
  } catch (...) {
    hasFailed = true;
    fail(std::current_exception());
    return "a guard has failed";
  }
}

bool Enforcement::allowsFolding(Operation *op, bool isSpeculative) {
  auto select = [](const OpGuards &guards) -> Guards { return guards.folder; };
  return objection(op, select, isSpeculative).empty();
}

StringRef Enforcement::perform(function_ref<void()> act,
                               const tracing::Action &action) {
  if (!appliesPattern(action)) {
    llvm::SaveAndRestore within(isConverting,
                                isConverting || isConversion(action));
    act();
    return {};
  }
  auto select = [&](const OpGuards &guards) -> Guards {
    return guards.patterns.empty()
               ? Guards()
               : guards.ofPattern(nameOfPattern(action).base);
  };
  StringRef reason =
      objection(opOfAction(action), select, /*isSpeculative=*/false);
  if (reason.empty())
    act();
  return reason;
}

} // namespace shapetools
