#include "conversion/run.h"

#include "conversion/backup.h"
#include "conversion/structural.h"
#include "conversion/unreachable.h"
#include "debug/crash_handler.h"
#include "support/queries.h"

#include "mlir/IR/Verifier.h"

namespace shapetools {

Mention::Mention(Operation *op)
    : name(op->getName()), location(op->getLoc()),
      operands(op->getOperandTypes()), results(op->getResultTypes()) {}

ConversionRun::ConversionRun(Operation *scope, const Conversion &conversion,
                             const ConversionCalls &calls)
    : scope(scope), context(scope->getContext()), conversion(conversion),
      calls(calls), wanted(*context), told(*context), latest(scope) {
  for (const Conversion::Callback &callback : conversion.callbacks)
    addRule(callback.name);
}

ConversionResult ConversionRun::run() {
  addTypeRules();
  RewritePatternSet patterns(context), structural(context);
  // First, so that the user's rules for the same ops take precedence.
  if (conversion.structural)
    populateStructural(types, structural, wanted);
  addLegality();
  addPatterns(patterns, std::move(structural));
  FrozenRewritePatternSet frozen(std::move(patterns));

  if (conversion.mode == Conversion::Analysis) {
    (void)drive(frozen);
  } else {
    Backup backup(scope);
    eraseDisorderedDeadCode(scope);
    if (conversion.listener)
      events.emplace(scope);
    bool rolledBack = failed(drive(frozen)) && rollsBack();
    for (auto stage :
         {&ConversionRun::resolveCasts, &ConversionRun::checkVerifies,
          &ConversionRun::tellListener})
      if (!hasFailed())
        (this->*stage)();
    if (hasFailed() &&
        !((rolledBack || ledger->escaped.empty()) && backup.isIntact())) {
      result.failure->restored = true;
      backup.restore(rolledBack ? ArrayRef<Operation *>()
                                : ledger->escaped.getArrayRef());
    }
  }
  result.counts.assign(rules.begin(), rules.end());
  return std::move(result);
}

LogicalResult ConversionRun::drive(const FrozenRewritePatternSet &patterns) {
  ConversionConfig config;
  config.listener = this;
  config.allowPatternRollback = conversion.rollback;
  config.foldingMode = DialectConversionFoldingMode::Never;
  config.buildMaterializations = false;
  config.attachDebugMaterializationKind = true;
  // The failure has a better explanation than the driver's.
  ScopedDiagnosticHandler silence(
      context, [&](Diagnostic &) { return success(hasFailed()); });

  SmallVector<Operation *> ops = startingPoints(scope);
  if (conversion.mode == Conversion::Partial)
    return applyPartialConversion(ops, told, patterns, config);
  if (conversion.mode == Conversion::Full)
    return applyFullConversion(ops, told, patterns, config);
  DenseSet<Operation *> legalizable;
  config.legalizableOps = &legalizable;
  LogicalResult status = applyAnalysisConversion(ops, told, patterns, config);
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (legalizable.contains(op))
      result.legalizable.push_back(op);
  });
  return status;
}

void ConversionRun::begin(Operation *converted) {
  Snapshot *snapshot = calls.observer ? calls.observer->snapshot : nullptr;
  if (snapshot)
    snapshot->start(converted, /*listening=*/true);
  ledger.emplace(converted, conversion.rollback, snapshot,
                 events ? &*events : nullptr);
}

void ConversionRun::fail(ConversionFailure failure) {
  if (!hasFailed())
    result.failure = std::move(failure);
}

void ConversionRun::failByException(size_t rule, const Mention &op) {
  if (hasFailed())
    return;
  fail({ConversionFailure::Raised, op, "", {rule}});
  if (current && current->rule != rule)
    result.failure->culprits.push_back(current->rule);
  calls.fail(std::current_exception());
}

bool ConversionRun::guarded(size_t rule, const Mention &op,
                            function_ref<void()> call) {
  if (hasFailed())
    return false;
  bool isPython = rule < conversion.callbacks.size();
  Activity activity(
      isPython ? conversion.callbacks[rule].kind.c_str() : "pattern",
      rules[rule].first,
      isPython ? StringRef(conversion.callbacks[rule].origin) : "", op.name,
      op.location);
  try {
    call();
  } catch (...) {
    failByException(rule, op);
  }
  return !hasFailed();
}

/// Only now: while it is being converted, IR need not verify.
void ConversionRun::checkVerifies() {
  LocationAttr where;
  std::string error = errorFrom(context, [&] { return verify(scope); }, &where);
  if (error.empty())
    return;
  llvm::SetVector<size_t> makers, suppliers;
  auto note = [&](llvm::SetVector<size_t> &rules, Operation *op) {
    if (auto maker = op ? ledger->makerOf(op) : std::nullopt)
      rules.insert(*maker);
  };
  scope->walk([&](Operation *op) {
    if (LocationAttr(op->getLoc()) != where)
      return;
    note(makers, op);
    for (Value operand : op->getOperands())
      note(suppliers, operand ? operand.getDefiningOp() : nullptr);
  });
  fail({ConversionFailure::Invalid, Mention(scope), error,
        llvm::to_vector_of<size_t>(makers.empty() ? suppliers : makers)});
  if (where)
    result.failure->op.location = where;
}

void ConversionRun::tellListener() {
  if (!events)
    return;
  for (const Event &event : events->finish()) {
    latest.name = event.name.value_or(scope->getName());
    latest.location = event.name ? event.location : scope->getLoc();
    if (!guarded(*conversion.listener, latest,
                 [&] { calls.listener(*conversion.listener, event); }))
      return;
  }
}

void ConversionRun::notifyOperationInserted(Operation *op,
                                            OpBuilder::InsertPoint from) {
  if (events && !hasFailed())
    events->add(from.isSet() ? "moved" : "inserted", op);
}

void ConversionRun::notifyOperationModified(Operation *op) {
  if (ledger && !ledger->rollback)
    ledger->noteModified(op);
  if (events && !hasFailed())
    events->add("modified", op);
}

void ConversionRun::notifyOperationReplaced(Operation *op, ValueRange) {
  if (events && !hasFailed())
    events->add("replaced", op);
}

void ConversionRun::notifyOperationErased(Operation *op) {
  ledger->noteFreed(op);
  if (events && !hasFailed())
    events->add("erased", op);
}

void ConversionRun::notifyBlockInserted(Block *, Region *from,
                                        Region::iterator) {
  if (events)
    events->addForBlock(from ? "moved" : "inserted");
}

void ConversionRun::notifyBlockErased(Block *) {
  // With rollback on, this comes when the driver commits, before it frees any.
  ledger->releaseBlocks();
  if (events)
    events->addForBlock("erased");
}

ConversionResult convert(Operation *scope, const Conversion &conversion,
                         const ConversionCalls &calls) {
  if (!isIsolated(scope))
    throw Mistake("a conversion needs an op that is isolated from above, such "
                  "as a module or a function, not ",
                  describe(scope));
  if (conversion.mode == Conversion::Analysis && scope->getParentOp() &&
      !isIsolated(topLevelOf(scope)))
    throw Mistake("an analysis needs a module around ", describe(scope));
  Rewriting rewriting(scope);
  return ConversionRun(scope, conversion, calls).run();
}

} // namespace shapetools
