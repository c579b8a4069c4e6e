#include "greedy/run.h"

#include "support/queries.h"
#include "upstream/stock_passes.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {

GreedyRun::GreedyRun(Driver::Rules &rules, Operation *scope,
                     const RunOptions &options)
    : rules(rules), scope(scope), outer(std::exchange(current, this)),
      options(options),
      snapshot(options.observer ? options.observer->snapshot : nullptr),
      runner(options, /*mayStop=*/true), convergence(scope) {}

GreedyRun::Outcome
GreedyRun::applyCompiled(const PythonRule &rule, Operation *op,
                         PatternRewriter &rewriter,
                         function_ref<GreedyTransaction &()> start) {
  CompiledCall call(op, start, options.poll);
  call.reason = options.observer ? &reason : nullptr;
  // A folder edits in place without a word, so the op is copied beforehand.
  if (rule.isFolder && !rule.compiled->isLocal)
    call.transaction();
  SmallVector<OpFoldResult, 2> folded;
  JitRuntime::Outcome outcome;
  try {
    outcome = rule.compiled->function(op, call, folded);
  } catch (...) {
    call.adoptWithoutReplacing();
    throw;
  }
  if (outcome != JitRuntime::Returned) {
    if (outcome == JitRuntime::FallsBack && call.hasDoneAnything()) {
      call.adoptWithoutReplacing();
      call.transaction().rollBack();
    }
    return outcome == JitRuntime::Declined ? Outcome::Declined
                                           : Outcome::FallsBack;
  }
  if (!rule.isFolder && rule.compiled->isLocal &&
      call.finishOnFastPath(fastPath, rewriter)) {
    convergence.noteCheapStep();
    return Outcome::Applied;
  }
  GreedyTransaction &transaction = call.transaction();
  bool applied =
      rule.isFolder
          ? transaction.finishFold(std::vector(folded.begin(), folded.end()))
          : transaction.finishPattern(std::nullopt);
  return applied ? Outcome::Edited : Outcome::Declined;
}

LogicalResult GreedyRun::applyPython(size_t rule, Operation *op,
                                     PatternRewriter &rewriter) {
  const PythonRule &python = rules.python[rule];
  if (python.isFolder && isConstantLike(op) && !python.roots)
    return failure();
  if (python.onlyIf && !python.onlyIf->holdsFor(op)) {
    auto explain = [&] {
      reason = filteredOut;
      return false;
    };
    return options.observer ? attempt(rule, op, explain, /*isCounted=*/false)
                            : failure();
  }
  return attempt(rule, op, [&] {
    auto fold = [&](Operation *created) {
      auto folder = rules.folderOf(created->getName());
      bool folds = folder.mode == folder.On && !isConstantLike(created);
      return folds ? foldUpstream(created, rules.guardsOnFolder(
                                               created->getName(), folder))
                   : Fold();
    };
    GreedyTransaction::Setting setting{scope, options.walk, fold, &tracker,
                                       !python.isFolder && !rules.pdl[rule]};
    // Not an optional, whose storage GCC would clear even if it is never used.
    std::unique_ptr<GreedyTransaction> transaction;
    auto start = [&]() -> GreedyTransaction & {
      transaction.reset(); // A compiled rule that falls back has had one.
      transaction = std::make_unique<GreedyTransaction>(op, setting);
      return *transaction;
    };
    try {
      bool applied;
      if (PdlPattern *pdl = rules.pdl[rule].get()) {
        auto matched = pdl->run(op, options.natives[rule], start, &rewriter);
        if (matched == PdlPattern::NoMatch && options.observer)
          reason = pdl->reason();
        if (matched == PdlPattern::Applied)
          convergence.noteCheapStep();
        if (matched != PdlPattern::Edited)
          return matched == PdlPattern::Applied;
        applied = transaction->finishPattern(std::nullopt);
      } else {
        Outcome outcome = python.compiled
                              ? applyCompiled(python, op, rewriter, start)
                              : Outcome::FallsBack;
        if (outcome == Outcome::Applied || outcome == Outcome::Declined)
          return outcome == Outcome::Applied;
        applied = outcome == Outcome::Edited || options.call(rule, start());
      }
      if (!applied) {
        if (transaction->declined)
          reason = std::move(*transaction->declined);
        return false;
      }
    } catch (...) {
      runner.reportException();
      if (transaction)
        transaction->rollBack();
      throw;
    }
    reason.clear();
    if (transaction->touchedSymbol)
      result.symbolEditors.insert(rule);
    if (transaction->wasCostlyToCheck())
      convergence.noteCostlyGrowth();
    transaction->commit(rewriter);
    return true;
  });
}

LogicalResult GreedyRun::applyFolder(Operation *op, PatternRewriter &rewriter) {
  // A constant folds to itself, for ever.
  if (isConstantLike(op))
    return failure();
  auto folder = rules.folderOf(op->getName());
  if (folder.mode == folder.Off)
    return failure();
  return attempt(folder.rule, op, [&] {
    Fold fold =
        folder.mode == folder.On
            ? foldUpstream(op, rules.guardsOnFolder(op->getName(), folder))
            : sortOperands(op);
    if (fold.objection && options.observer)
      reason = fold.objection->reason;
    if (!fold.problem.empty()) {
      if (options.foldRemarks)
        emitRemark(op->getLoc())
            << "upstream's " << rules.names[folder.rule].name
            << " is skipped: " << fold.problem;
      reason = std::move(fold.problem);
    }
    for (Operation *constant : fold.constants)
      rewriter.getListener()->notifyOperationInserted(constant, {});
    if (fold.kind == Fold::InPlace)
      rewriter.modifyOpInPlace(op, [] {});
    else if (fold.kind == Fold::Replace)
      rewriter.replaceOp(op, fold.values);
    return fold.kind != Fold::Nothing;
  });
}

RunResult GreedyRun::drive() {
  llvm::SaveAndRestore within(isInOwnDriver, true);
  if (options.walk) {
    walkAndApplyPatterns(scope, rules.frozen, this);
  } else {
    // Not 10, as upstream: running out is an error here, and must mean a loop.
    constexpr int64_t manyIterations = 1000;
    bool limited = options.maxIterations >= 0;
    GreedyRewriteConfig config;
    config.setListener(this)
        .enableFolding(false) // FolderPattern does it, with checks.
        .enableConstantCSE(options.cseConstants)
        .setUseTopDownTraversal(options.topDown)
        .setMaxIterations(limited ? options.maxIterations : manyIterations)
        .setRegionSimplificationLevel(static_cast<GreedySimplifyRegionLevel>(
            options.regionSimplification));
    result.converged =
        succeeded(applyPatternsGreedily(scope, rules.frozen, config));
    if (!result.converged && !limited && !runner.isHalted()) {
      // A pattern of upstream's may build an op and then fail. Each sweep then
      // erases a dead op, although no rule applies any more.
      auto before = applications;
      (void)applyPatternsGreedily(scope, rules.frozen,
                                  config.setMaxIterations(2));
      result.converged = applications == before;
      if (!result.converged && !runner.isHalted())
        blameRecentRules();
    }
  }
  result.converged &= !runner.isHalted();
  counts.resize(rules.names.size());
  for (auto [rule, count] : llvm::enumerate(counts))
    if (count.tried || llvm::is_contained(result.culprits, rule))
      result.counts.emplace_back(rule, rules.names[rule].name, count);
  return std::move(result);
}

void GreedyRun::noteApplication(size_t rule, OperationName name,
                                Location location) {
  recentRules[applications++ % recentRules.size()] = rule;
  lastRoot = {name, location};
  result.changed = true;
  if (options.maxRewrites < 0 && convergence.diverges(root))
    blameRecentRules();
}

void GreedyRun::blame(size_t rule, OperationName name, Location location) {
  runner.reportException();
  result.culprits = {rule};
  result.location = location;
  result.opName = name.getStringRef();
  if (root)
    result.opText = printBriefly(root);
}

void GreedyRun::blameRecentRules() {
  runner.halt();
  llvm::SetVector<size_t> recent;
  recent.insert_range(ArrayRef(recentRules).take_front(applications));
  result.culprits.assign(recent.begin(), recent.end());
  llvm::sort(result.culprits);
  if (lastRoot) {
    result.opName = lastRoot->first.getStringRef();
    result.location = lastRoot->second;
  }
}

void GreedyRun::noteChange(Operation *op, Snapshot::Notice notice) {
  result.changed = true;
  if (snapshot)
    snapshot->notify(op, notice);
}

void GreedyRun::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) {
  noteChange(op, Snapshot::Inserted);
  convergence.notifyInserted(op);
  if (tracker)
    tracker->notifyOperationInserted(op, {});
}

void GreedyRun::notifyOperationModified(Operation *op) {
  noteChange(op, Snapshot::Modified);
  if (tracker)
    tracker->notifyOperationModified(op);
}

void GreedyRun::notifyOperationErased(Operation *op) {
  noteChange(op, Snapshot::Erased);
  convergence.notifyErased(op);
  if (op == root)
    root = nullptr;
  if (tracker)
    tracker->notifyOperationErased(op);
}

void GreedyRun::notifyMatchFailure(Location location,
                                   function_ref<void(Diagnostic &)> explain) {
  if (!options.observer)
    return;
  Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
  explain(diagnostic);
  reason = diagnostic.str();
}

} // namespace shapetools
