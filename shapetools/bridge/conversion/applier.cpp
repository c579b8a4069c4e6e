#include "conversion/applier.h"

#include "conversion/structural.h"
#include "support/queries.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {

/// The driver recurses into the work of each pattern.
static constexpr size_t maxPatternDepth = 1000;
/// A folder that edits in place this often without an end will find none.
static constexpr int maxFoldsInPlace = 8;

LogicalResult RuleApplier::attempt(size_t rule, Operation *op,
                                   PatternRewriter &rewriter, bool recursive,
                                   function_ref<bool(Attempt &)> body) {
  if (state.hasFailed())
    return statusToAbort(conversion.rollback);
  AttemptLog::Entry &entry = log.innermost();
  entry.rule = rule;
  UndoLog &undoLog = *state.undoLog;
  RuleCount &count = state.rules[rule].count;
  OpSummary summary(op);
  Attempt attempt(rule, undoLog,
                  static_cast<ConversionPatternRewriter &>(rewriter));
  llvm::SaveAndRestore running(state.attempt, &attempt);
  auto apply = [&] {
    bool isRecursing = log.isRecursing();
    if (isRecursing && log.depth() > maxPatternDepth)
      throw UsageError("it does not converge: patterns have been applied to "
                       "each other's work ",
                       maxPatternDepth, " times over")
          .as("RecursionTooDeep");
    undoLog.keepOperandsAlive(op);
    if (isRecursing && !recursive)
      attempt.reason =
          concat("the op is its own work",
                 state.isPython(rule) ? ", which takes recursive=True" : "");
    else
      entry.applied = body(attempt);
    if (!entry.applied) {
      entry.reason = std::move(attempt.reason);
      return false;
    }
    undoLog.onUndo([&count] { --count.applied; });
    // A trace must not show an op that only waits for the driver to commit.
    if (calls.observer && calls.observer->snapshot && conversion.rollback &&
        !state.hasFailed() && legality.wasReplaced(op))
      undoLog.noteReplaced(op, /*withNothing=*/false);
    return true;
  };
  state.runner.run(state.rules[rule].name, count, op, /*isTimed=*/true,
                   entry.reason, apply,
                   [&] { state.failByException(rule, summary); });
  return state.hasFailed() ? statusToAbort(conversion.rollback)
                           : success(entry.applied);
}

template <typename Function>
auto RuleApplier::inTransaction(const Conversion::Rule &rule, Operation *op,
                                Function function) {
  auto foldNew = [&](Operation *built) {
    auto folder = isConstantLike(built) ? std::nullopt
                                        : upstreamFolderOf(built->getName());
    return folder ? foldUpstream(built,
                                 conversion.guards->on(built->getName()).folder)
                  : Fold();
  };
  auto probe = [&](Operation *other) { return legality.wasReplaced(other); };
  CheckedRewriter::Setting setting{state.undoLog->scope, /*walking=*/false,
                                   foldNew};
  ConversionTransaction::Environment environment{
      rule.usesConverter ? state.converter() : nullptr, probe};
  OpSummary summary(op);
  ConversionTransaction transaction(op, setting, *state.attempt, environment);
  try {
    return function(transaction);
  } catch (...) {
    state.failByException(rule.callback, summary);
    transaction.abandon();
    return decltype(function(transaction))();
  }
}

bool RuleApplier::applyPython(const Conversion::Rule &rule, Operation *op,
                              ArrayRef<ValueRange> operands) {
  return inTransaction(rule, op, [&](ConversionTransaction &transaction) {
    for (auto [position, values] : llvm::enumerate(operands)) {
      if (rule.kind == rule.OneToOne && values.size() != 1)
        throw UsageError("it is a 1:1 pattern, but operand ", position, " (",
                         op->getOperand(position).getType(), ") has become ",
                         values.size(), " values ", listOf(values),
                         "; a 1:N conversion takes one_to_n=True");
      for (Value value : values)
        state.undoLog->keepAlive(value.getParentBlock());
    }
    return calls.pattern(rule, transaction, operands);
  });
}

bool RuleApplier::applyPdl(const Conversion::Rule &rule, PdlPattern &pattern,
                           Operation *op) {
  if (!op->getBlock()) {
    state.attempt->reason =
        "the op that the conversion runs on can only be edited in place";
    return false;
  }
  return inTransaction(rule, op, [&](ConversionTransaction &transaction) {
    auto editor = [&]() -> CheckedRewriter & { return transaction; };
    if (pattern.run(op, calls.natives.at(rule.callback), editor,
                    /*driver=*/nullptr) == PdlPattern::Edited)
      return transaction.finish(std::nullopt);
    state.attempt->reason = pattern.reason();
    return false;
  });
}

bool RuleApplier::applyUpstream(const RewritePattern &pattern, StringRef name,
                                bool isStructural, Operation *op,
                                Attempt &attempt) {
  Guards guards = conversion.guards->on(op->getName()).ofPattern(name);
  if (const Guard *guard = objectionTo(op, guards)) {
    attempt.reason = guard->reason;
    return false;
  }
  // Those that it may convert or erase.
  SmallVector<Block *> blocks(op->getSuccessors());
  for (Region &region : op->getRegions())
    llvm::append_range(blocks, llvm::make_pointer_range(region));
  auto isRedirected = [&](Value value) {
    return state.undoLog->isRedirected(value);
  };
  if (llvm::any_of(op->getResults(), isRedirected) ||
      llvm::any_of(blocks, [&](Block *block) {
        return llvm::any_of(block->getArguments(), isRedirected);
      }))
    attempt.reason = "a pattern has replaced the uses of one of its values, "
                     "and that can be done only once";
  else if (op == state.undoLog->scope && !isa<FunctionOpInterface>(op))
    attempt.reason =
        "the op that the conversion runs on can only be edited in place";
  if (!attempt.reason.empty())
    return false;

  bool applied = isStructural
                     ? applyStructural(pattern, op, state.types, attempt)
                     : succeeded(pattern.matchAndRewrite(op, attempt.rewriter));
  if (conversion.rollback)
    llvm::for_each(blocks,
                   [&](Block *block) { state.undoLog->keepAlive(block); });
  else if (!applied && (attempt.edited || !attempt.newOps.empty()))
    throw UsageError(
        "it declined after changing the IR, which takes a rollback, "
        "and allow_rollback is off");
  return applied;
}

LogicalResult RuleApplier::applyFolder(const Conversion::Rule *python,
                                       Operation *op,
                                       PatternRewriter &rewriter) {
  if (state.hasFailed())
    return statusToAbort(conversion.rollback);
  auto rule = python ? python->callback : upstreamFolderOf(op->getName());
  // A constant folds to itself.
  if (!rule || op == state.undoLog->scope ||
      (isConstantLike(op) && !(python && python->roots)))
    return failure();
  LogicalResult status =
      attempt(*rule, op, rewriter, /*recursive=*/!isConstantLike(op),
              [&](Attempt &attempt) { return fold(python, op, attempt); });
  if (AttemptLog::Entry &entry = log.innermost();
      !entry.applied && entry.reason.empty())
    entry.rule.reset();
  return status;
}

bool RuleApplier::mayBeLegalized(Operation *constant) {
  return conversion.rollback || hasPatternForAnyOp ||
         patternRoots.contains(constant->getName()) ||
         legality.target.isLegal(constant);
}

/// A fold in place is kept only if it makes the op legal, or leads to a
/// replacement. Otherwise it would take a rollback.
bool RuleApplier::fold(const Conversion::Rule *python, Operation *op,
                       Attempt &attempt) {
  ConversionPatternRewriter &rewriter = attempt.rewriter;
  OpCopy before(op);
  // A guard may throw.
  auto restore = llvm::scope_exit([&] { before.restore(); });
  // As with rollback off, a folder sees what its operands have been folded to.
  if (conversion.rollback)
    for (auto [operand, latest] :
         llvm::zip(op->getOpOperands(),
                   lookUp(op->getOperands(), /*converter=*/nullptr, rewriter)))
      if (latest.size() == 1 && latest[0] != operand.get() &&
          latest[0].getType() == operand.get().getType())
        operand.set(latest[0]);
  Fold fold;
  bool isLegal = false;
  for (int folds = 0; folds < maxFoldsInPlace && !isLegal; ++folds) {
    fold = python
               ? inTransaction(*python, op,
                               [&](ConversionTransaction &transaction) {
                                 return calls.folder(python->callback,
                                                     transaction);
                               })
               : foldUpstream(op, conversion.guards->on(op->getName()).folder);
    if (fold.kind != Fold::InPlace)
      break;
    isLegal = legality.target.isLegal(op).has_value();
  }
  restore.release();
  if (isLegal) {
    OpCopy after(op);
    before.restore();
    rewriter.modifyOpInPlace(op, [&] { after.restore(); });
    return true;
  }
  before.restore();

  attempt.reason =
      fold.objection ? fold.objection->reason : std::move(fold.problem);
  for (Operation *constant : fold.constants)
    if (!mayBeLegalized(constant))
      attempt.reason =
          concat("its constant '", constant->getName(), "' is not legal");
  for (auto [result, value] : llvm::zip(op->getResults(), fold.values))
    if (state.undoLog->isRedirected(result) ||
        state.undoLog->leadsTo(value, result))
      attempt.reason = "a pattern has replaced the uses of its result";
  if (fold.kind != Fold::Replace || !attempt.reason.empty()) {
    for (Operation *constant : fold.constants)
      constant->erase();
    return false;
  }
  for (Operation *constant : fold.constants)
    attempt.notifyOperationInserted(constant, /*from=*/{});
  rewriter.replaceOp(op, fold.values);
  return true;
}

} // namespace shapetools
