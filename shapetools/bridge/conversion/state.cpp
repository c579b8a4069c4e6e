#include "conversion/state.h"

namespace shapetools {

OpSummary::OpSummary(Operation *op)
    : name(op->getName()), location(op->getLoc()),
      operands(op->getOperandTypes()), results(op->getResultTypes()) {}

ConversionState::ConversionState(Operation *scope, const Conversion &conversion,
                                 const ConversionCalls &calls)
    : scope(scope), context(scope->getContext()), conversion(conversion),
      calls(calls), runner(calls, /*mayStop=*/false), latest(scope) {
  for (const RuleName &callback : conversion.callbacks)
    addRule(callback);
  addTypeRules();
}

void ConversionState::addTypeRules() {
  types.addConversion([](Type type) { return type; });
  for (size_t callback : conversion.typeRules)
    types.addConversion(
        [=](Type type,
            SmallVectorImpl<Type> &converted) -> std::optional<LogicalResult> {
          std::optional<Types> answer;
          if (!callPython(callback, latest,
                          [&] { answer = calls.typeRule(callback, type); }))
            return mlir::failure();
          if (!answer)
            return std::nullopt;
          llvm::append_range(converted, *answer);
          return success();
        });
}

void ConversionState::start(Operation *converted) {
  Snapshot *snapshot = calls.observer ? calls.observer->snapshot : nullptr;
  if (snapshot)
    snapshot->start(converted, /*listening=*/true);
  undoLog.emplace(converted, conversion.rollback, snapshot,
                  events ? &*events : nullptr);
}

size_t ConversionState::addRule(RuleName name) {
  rules.push_back({std::move(name), {}});
  return rules.size() - 1;
}

void ConversionState::fail(ConversionFailure first) {
  runner.halt();
  if (!hasFailed())
    failure = std::move(first);
}

void ConversionState::failByException(size_t rule, const OpSummary &op) {
  if (hasFailed())
    return;
  runner.reportException();
  fail({ConversionFailure::Raised, op, "", {rule}});
  if (attempt && attempt->rule != rule)
    failure->culprits.push_back(attempt->rule);
}

bool ConversionState::callPython(size_t rule, const OpSummary &op,
                                 function_ref<void()> call) {
  if (hasFailed())
    return false;
  const RuleName &name = rules[rule].name;
  Activity activity(name.kind.c_str(), name.name, name.origin, op.name,
                    op.location);
  try {
    call();
  } catch (...) {
    failByException(rule, op);
  }
  return !hasFailed();
}

void ConversionState::record(const char *kind, Operation *op) {
  if (events && !hasFailed())
    events->add(kind, op);
}

} // namespace shapetools
