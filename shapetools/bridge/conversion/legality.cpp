#include "conversion/legality.h"

#include "conversion/structural.h"

namespace shapetools {

void Legality::addRules() {
  using TargetRule = Conversion::TargetRule;
  driversTarget.markUnknownOpDynamicallyLegal(
      [this](Operation *op) { return isLegal(op); });

  for (const TargetRule &rule : state.conversion.target) {
    ConversionTarget::DynamicLegalityCallbackFn predicate;
    if (rule.predicate)
      predicate = [this, callback = *rule.predicate](Operation *op) {
        std::optional<bool> answer = false;
        state.undoLog->keepOperandsAlive(op);
        state.callPython(callback, OpSummary(op),
                         [&] { answer = state.calls.predicate(callback, op); });
        return answer;
      };
    else if (rule.action == TargetRule::Dynamic)
      predicate = [this, &rule](Operation *op) {
        return rule.throughout ? hasOnlyLegalTypes(op, state.types)
                               : hasLegalTypes(op, state.types);
      };
    auto action = rule.action == TargetRule::Legal
                      ? ConversionTarget::LegalizationAction::Legal
                      : ConversionTarget::LegalizationAction::Illegal;

    if (rule.subject == TargetRule::Unknown) {
      target.markUnknownOpDynamicallyLegal(predicate);
    } else if (rule.subject == TargetRule::Dialect) {
      if (predicate)
        target.addDynamicallyLegalDialect(predicate, rule.name);
      else
        target.setDialectAction({rule.name}, action);
    } else if (OperationName name(rule.name, state.context);
               rule.action == TargetRule::Recursive) {
      // The op need have no rule of its own, which upstream insists on.
      driversTarget.addDynamicallyLegalOp(name, [=](Operation *op) {
        return isLegal(op, /*mayBeRecursive=*/true);
      });
      driversTarget.markOpRecursivelyLegal(
          name, [=](Operation *op) -> std::optional<bool> {
            if (queries.isProbing() || state.hasFailed())
              return false;
            return predicate ? predicate(op) : true;
          });
    } else if (predicate) {
      target.addDynamicallyLegalOp(name, predicate);
    } else {
      target.setOpAction(name, action);
    }
  }
}

std::optional<bool> Legality::isLegal(Operation *op, bool mayBeRecursive) {
  LegalityQueries::Purpose purpose = queries.purposeOf(op);
  if (purpose == LegalityQueries::Probing)
    return true;
  if (purpose == LegalityQueries::Starting)
    state.start(op);
  if (purpose != LegalityQueries::Legalizing && !mayBeRecursive)
    return std::nullopt;
  if (!state.hasFailed()) {
    state.latest.name = op->getName();
    state.latest.location = op->getLoc();
    bool isLegal = target.isLegal(op) ||
                   (op == state.undoLog->scope && isa<ModuleOp>(op) &&
                    !target.getOpAction(op->getName()));
    // Whether it is illegal or only unknown matters once `giveUp` is reached.
    if (!state.hasFailed())
      return isLegal ? std::optional(true) : std::nullopt;
  }
  return legalityToAbort(state.conversion.rollback);
}

bool Legality::wasReplaced(Operation *op) {
  return queries.wasReplaced(op, state.attempt->rewriter);
}

std::string Legality::explain(Operation *op) const {
  auto action = target.getOpAction(op->getName());
  if (!action)
    return "is not marked legal";
  if (action == ConversionTarget::LegalizationAction::Illegal)
    return "is marked illegal";
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Region &region : op->getRegions())
    llvm::append_range(types, region.getArgumentTypes());
  for (Type type : types)
    if (!state.types.isLegal(type))
      return concat("has the illegal type ", type);
  return "fails its rule for legality";
}

} // namespace shapetools
