// One run of the conversion driver.
//
// The driver has no way to abort, and no exception may unwind through it. So
// after a failure the target reports every op as illegal, and the driver rolls
// back and returns. What it cannot roll back is restored from a copy.
#include "conversion/applier.h"
#include "conversion/backup.h"
#include "conversion/materializer.h"
#include "conversion/structural.h"
#include "conversion/unreachable.h"
#include "support/queries.h"

#include "mlir/IR/Verifier.h"

namespace shapetools {
namespace {

/// Passes the driver's notifications on to the logs.
struct DriverListener : RewriterBase::Listener {
  DriverListener(ConversionState &state, AttemptLog &log)
      : state(state), log(log) {}

  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    log.begin(pattern, op);
  }
  void notifyPatternEnd(const Pattern &, LogicalResult status) override {
    log.end(status);
  }
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    state.record(from.isSet() ? "moved" : "inserted", op);
  }
  void notifyOperationModified(Operation *op) override {
    if (state.undoLog && !state.conversion.rollback)
      state.undoLog->noteModified(op);
    state.record("modified", op);
  }
  void notifyOperationReplaced(Operation *op, ValueRange) override {
    state.record("replaced", op);
  }
  void notifyOperationErased(Operation *op) override {
    state.undoLog->noteFreed(op);
    state.record("erased", op);
  }
  void notifyBlockInserted(Block *, Region *from, Region::iterator) override {
    if (state.events)
      state.events->addForBlock(from ? "moved" : "inserted");
  }
  void notifyBlockErased(Block *) override {
    // With rollback on, this comes when the driver commits, before it frees
    // any.
    state.undoLog->releaseBlocks();
    if (state.events)
      state.events->addForBlock("erased");
  }

  ConversionState &state;
  AttemptLog &log;
};

class ConversionRun {
public:
  ConversionRun(Operation *scope, const Conversion &conversion,
                const ConversionCalls &calls)
      : scope(scope), conversion(conversion), state(scope, conversion, calls) {}
  ConversionResult run();

private:
  void convert(const FrozenRewritePatternSet &patterns);
  LogicalResult drive(const FrozenRewritePatternSet &patterns);
  void checkVerifies();
  void tellListener();

  Operation *const scope;
  const Conversion &conversion;
  ConversionState state;
  Legality legality{state};
  AttemptLog log{state, legality};
  RuleApplier applier{state, legality, log};
  ConversionResult result;
};

ConversionResult ConversionRun::run() {
  RewritePatternSet patterns(state.context), structural(state.context);
  // First, so that the user's rules for the same ops take precedence.
  if (conversion.structural)
    populateStructural(state.types, structural, legality.target);
  legality.addRules();
  applier.populate(patterns, std::move(structural));
  FrozenRewritePatternSet frozen(std::move(patterns));

  if (conversion.mode == Conversion::Analysis)
    (void)drive(frozen);
  else
    convert(frozen);
  for (auto &[name, count] : state.rules)
    result.counts.emplace_back(name.name, count);
  result.failure = std::move(state.failure);
  return std::move(result);
}

void ConversionRun::convert(const FrozenRewritePatternSet &patterns) {
  Backup backup(scope);
  eraseDisorderedDeadCode(scope);
  if (conversion.listener)
    state.events.emplace(scope);
  bool rolledBack = failed(drive(patterns)) && conversion.rollback;
  if (!state.hasFailed())
    resolveCasts(state);
  if (!state.hasFailed())
    checkVerifies();
  if (!state.hasFailed())
    tellListener();
  if (!state.hasFailed())
    return;
  ArrayRef<Operation *> escaped;
  if (!rolledBack)
    escaped = state.undoLog->escaped.getArrayRef();
  if (escaped.empty() && backup.isIntact())
    return;
  state.failure->restored = true;
  backup.restore(escaped);
}

LogicalResult ConversionRun::drive(const FrozenRewritePatternSet &patterns) {
  DriverListener listener(state, log);
  ConversionConfig config;
  config.listener = &listener;
  config.allowPatternRollback = conversion.rollback;
  config.foldingMode = DialectConversionFoldingMode::Never;
  keepPendingCasts(config);
  // The failure has a better explanation than the driver's.
  ScopedDiagnosticHandler silence(
      state.context, [&](Diagnostic &) { return success(state.hasFailed()); });

  SmallVector<Operation *> ops = startingPoints(scope);
  if (conversion.mode == Conversion::Partial)
    return applyPartialConversion(ops, legality.driversTarget, patterns,
                                  config);
  if (conversion.mode == Conversion::Full)
    return applyFullConversion(ops, legality.driversTarget, patterns, config);
  DenseSet<Operation *> legalizable;
  config.legalizableOps = &legalizable;
  LogicalResult status =
      applyAnalysisConversion(ops, legality.driversTarget, patterns, config);
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (legalizable.contains(op))
      result.legalizable.push_back(op);
  });
  return status;
}

/// Only now: while it is being converted, IR need not verify.
void ConversionRun::checkVerifies() {
  LocationAttr where;
  std::string error =
      errorFrom(state.context, [&] { return verify(scope); }, &where);
  if (error.empty())
    return;
  llvm::SetVector<size_t> makers, suppliers;
  auto note = [&](llvm::SetVector<size_t> &rules, Operation *op) {
    if (auto maker = op ? state.undoLog->makerOf(op) : std::nullopt)
      rules.insert(*maker);
  };
  scope->walk([&](Operation *op) {
    if (LocationAttr(op->getLoc()) != where)
      return;
    note(makers, op);
    for (Value operand : op->getOperands())
      note(suppliers, operand ? operand.getDefiningOp() : nullptr);
  });
  state.fail({ConversionFailure::Invalid, OpSummary(scope), error,
              llvm::to_vector_of<size_t>(makers.empty() ? suppliers : makers)});
  if (where)
    state.failure->op.location = where;
}

void ConversionRun::tellListener() {
  if (!state.events)
    return;
  for (const Event &event : state.events->finish()) {
    state.latest.name = event.name.value_or(scope->getName());
    state.latest.location = event.name ? event.location : scope->getLoc();
    if (!state.callPython(*conversion.listener, state.latest, [&] {
          state.calls.listener(*conversion.listener, event);
        }))
      return;
  }
}

} // namespace

ConversionResult convert(Operation *scope, const Conversion &conversion,
                         const ConversionCalls &calls) {
  if (!isIsolated(scope))
    throw UsageError(
        "a conversion needs an op that is isolated from above, such "
        "as a module or a function, not ",
        describe(scope));
  if (conversion.mode == Conversion::Analysis && scope->getParentOp() &&
      !isIsolated(topLevelOf(scope)))
    throw UsageError("an analysis needs a module around ", describe(scope));
  RewriteScope rewriting(scope);
  return ConversionRun(scope, conversion, calls).run();
}

} // namespace shapetools
