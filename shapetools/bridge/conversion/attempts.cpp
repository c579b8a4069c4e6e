// Every attempt at a rule, and the record of why an op stayed illegal.
#include "conversion/run.h"

#include "conversion/look_up.h"
#include "conversion/structural.h"
#include "debug/crash_handler.h"
#include "support/queries.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

#include <chrono>

namespace shapetools {

/// The driver recurses into the work of each pattern.
static constexpr size_t maxPatternDepth = 1000;
/// A folder that edits in place this often without an end will find none.
static constexpr int maxFoldsInPlace = 8;

LogicalResult ConversionRun::attempt(size_t rule, Operation *op,
                                     PatternRewriter &rewriter, bool recursive,
                                     Body body) {
  // A pattern that succeeds leaves the driver nothing to undo.
  if (hasFailed())
    return success(!rollsBack());
  Frame &frame = frames.back();
  auto &[name, count] = rules[rule];
  bool isPython = rule < conversion.callbacks.size();
  Mention mention(op);
  Activity activity(
      isPython ? conversion.callbacks[rule].kind.c_str() : "pattern", name,
      isPython ? StringRef(conversion.callbacks[rule].origin) : "", op);
  frame.rule = rule;
  Attempt attempt(rule, *ledger,
                  static_cast<ConversionPatternRewriter &>(rewriter));
  llvm::SaveAndRestore running(current, &attempt);
  try {
    if (++attempts % 1024 == 0)
      calls.poll();
    auto isSame = [&](Frame &outer) { return outer.pattern == frame.pattern; };
    bool isOwnWork = llvm::any_of(llvm::drop_end(frames), isSame);
    if (isOwnWork && frames.size() > maxPatternDepth)
      throw Mistake(
          "it never settles: patterns have been applied to each other's work ",
          maxPatternDepth, " times over");
    if (calls.observer)
      calls.observer->begin(name, op);
    auto start = std::chrono::steady_clock::now();
    ledger->shelterOperandsOf(op);
    if (isOwnWork && !recursive)
      attempt.reason = concat("the op is its own work",
                              isPython ? ", which takes recursive=True" : "");
    else
      frame.applied = body(attempt);
    ++count.tried;
    count.seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
            .count();
    frame.reason = frame.applied ? "" : std::move(attempt.reason);
    if (frame.applied) {
      ++count.applied;
      ledger->onUndo([applied = &count.applied] { --*applied; });
    }
    if (calls.observer && !hasFailed()) {
      if (calls.observer->snapshot && frame.applied && conversion.rollback &&
          wasReplaced(op))
        ledger->noteReplaced(op, /*withNothing=*/false);
      calls.observer->end(frame.applied, frame.reason);
    }
  } catch (...) {
    failByException(rule, mention);
  }
  return success(hasFailed() ? !rollsBack() : frame.applied);
}

template <typename Function>
auto ConversionRun::withStep(const Conversion::Rule &rule, Operation *op,
                             Function function) {
  auto foldNew = [&](Operation *built) {
    auto folder = isConstantLike(built) ? std::nullopt
                                        : upstreamFolderOf(built->getName());
    return folder ? foldUpstream(built,
                                 conversion.guards->on(built->getName()).folder)
                  : Fold();
  };
  auto probe = [&](Operation *other) { return wasReplaced(other); };
  Editor::Setting setting{ledger->scope, /*walking=*/false, foldNew};
  Step::Surroundings surroundings{rule.usesConverter ? converter() : nullptr,
                                  probe};
  Mention mention(op);
  Step step(op, setting, *current, surroundings);
  try {
    return function(step);
  } catch (...) {
    failByException(rule.callback, mention);
    step.abandon();
    return decltype(function(step))();
  }
}

bool ConversionRun::applyPython(const Conversion::Rule &rule, Operation *op,
                                ArrayRef<ValueRange> operands) {
  return withStep(rule, op, [&](Step &step) {
    for (auto [position, values] : llvm::enumerate(operands)) {
      if (rule.kind == rule.OneToOne && values.size() != 1)
        throw Mistake("it is a 1:1 pattern, but operand ", position, " (",
                      op->getOperand(position).getType(), ") has become ",
                      values.size(), " values ", listOf(values),
                      "; a 1:N conversion takes one_to_n=True");
      for (Value value : values)
        ledger->shelter(value.getParentBlock());
    }
    return calls.pattern(rule, step, operands);
  });
}

bool ConversionRun::applyPdl(const Conversion::Rule &rule, PdlPattern &pattern,
                             Operation *op) {
  if (!op->getBlock()) {
    current->reason =
        "the op that the conversion runs on can only be edited in place";
    return false;
  }
  return withStep(rule, op, [&](Step &step) {
    auto editor = [&]() -> Editor & { return step; };
    if (pattern.run(op, calls.natives.at(rule.callback), editor,
                    /*driver=*/nullptr) == PdlPattern::Edited)
      return step.finish(std::nullopt);
    current->reason = pattern.reason();
    return false;
  });
}

bool ConversionRun::applyUpstream(const RewritePattern &pattern, StringRef name,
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
  auto isRedirected = [&](Value value) { return ledger->isRedirected(value); };
  if (llvm::any_of(op->getResults(), isRedirected) ||
      llvm::any_of(blocks, [&](Block *block) {
        return llvm::any_of(block->getArguments(), isRedirected);
      }))
    attempt.reason = "a pattern has replaced the uses of one of its values, "
                     "and that can be done only once";
  else if (op == ledger->scope && !isa<FunctionOpInterface>(op))
    attempt.reason =
        "the op that the conversion runs on can only be edited in place";
  if (!attempt.reason.empty())
    return false;

  bool applied = isStructural
                     ? applyStructural(pattern, op, types, attempt)
                     : succeeded(pattern.matchAndRewrite(op, attempt.rewriter));
  if (conversion.rollback)
    llvm::for_each(blocks, [&](Block *block) { ledger->shelter(block); });
  else if (!applied && (attempt.edited || !attempt.newOps.empty()))
    throw Mistake("it declined after changing the IR, which takes a rollback, "
                  "and allow_rollback is off");
  return applied;
}

LogicalResult ConversionRun::applyFolder(const Conversion::Rule *python,
                                         Operation *op,
                                         PatternRewriter &rewriter) {
  if (hasFailed())
    return success(!rollsBack());
  auto rule = python ? python->callback : upstreamFolderOf(op->getName());
  // A constant folds to itself.
  if (!rule || op == ledger->scope ||
      (isConstantLike(op) && !(python && python->roots)))
    return failure();
  LogicalResult status =
      attempt(*rule, op, rewriter, /*recursive=*/!isConstantLike(op),
              [&](Attempt &attempt) { return fold(python, op, attempt); });
  if (Frame &frame = frames.back(); !frame.applied && frame.reason.empty())
    frame.rule.reset();
  return status;
}

bool ConversionRun::mayBeLegalized(Operation *constant) {
  return conversion.rollback || hasPatternForAnyOp ||
         patternRoots.contains(constant->getName()) || wanted.isLegal(constant);
}

/// A fold in place is kept only if it makes the op legal, or leads to a
/// replacement. Otherwise it would take a rollback.
bool ConversionRun::fold(const Conversion::Rule *python, Operation *op,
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
               ? withStep(*python, op,
                          [&](Step &step) {
                            return calls.folder(python->callback, step);
                          })
               : foldUpstream(op, conversion.guards->on(op->getName()).folder);
    if (fold.kind != Fold::InPlace)
      break;
    isLegal = wanted.isLegal(op).has_value();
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
    if (ledger->isRedirected(result) || ledger->leadsTo(value, result))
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

std::shared_ptr<Refusal>
ConversionRun::refusalOf(Operation *op, std::vector<Refusal::Attempt> tried) {
  auto action = wanted.getOpAction(op->getName());
  std::string standing =
      !action ? "is not marked legal"
      : action == ConversionTarget::LegalizationAction::Illegal
          ? "is marked illegal"
          : "fails its rule for legality";
  SmallVector<Type> all(op->getOperandTypes());
  llvm::append_range(all, op->getResultTypes());
  for (Region &region : op->getRegions())
    llvm::append_range(all, region.getArgumentTypes());
  auto illegal =
      llvm::find_if(all, [&](Type type) { return !types.isLegal(type); });
  if (action == ConversionTarget::LegalizationAction::Dynamic &&
      illegal != all.end())
    standing = concat("has the illegal type ", *illegal);
  return std::make_shared<Refusal>(
      Refusal{Mention(op), std::move(standing), std::move(tried)});
}

std::vector<Refusal::Attempt> &ConversionRun::triedBelow(size_t depth) {
  return depth ? frames[depth - 1].tried : triedAtTop;
}

LogicalResult ConversionRun::giveUp(Operation *op) {
  size_t depth = frames.size() - 1;
  auto tried = std::exchange(triedBelow(depth), {});
  Frame *maker = depth ? &frames[depth - 1] : nullptr;
  if (hasFailed()) {
    // Nothing more is worth saying.
  } else if (maker && conversion.rollback) {
    maker->cause = refusalOf(op, std::move(tried));
  } else if (maker) {
    fail({ConversionFailure::NeedsRollback,
          Mention(op),
          "",
          {*maker->rule},
          refusalOf(op, std::move(tried))});
  } else if (conversion.mode == Conversion::Full ||
             (conversion.mode == Conversion::Partial && wanted.isIllegal(op))) {
    fail({ConversionFailure::Illegal,
          Mention(op),
          "",
          {},
          refusalOf(op, std::move(tried))});
  }

  if (hasFailed() && !rollsBack())
    return success();
  // The driver is about to roll back.
  if (maker) {
    maker->rollingBack = true;
    ledger->undoTo(maker->journalMark);
  } else if (hasFailed()) {
    ledger->releaseBlocks();
  }
  return failure();
}

void ConversionRun::notifyPatternBegin(const Pattern &pattern, Operation *op) {
  frames.push_back({&pattern, op, ledger->mark(), events ? events->size() : 0});
}

void ConversionRun::notifyPatternEnd(const Pattern &, LogicalResult status) {
  if (std::exchange(endsAgain, false))
    return;
  Frame frame = std::move(frames.back());
  endsAgain = frame.rollingBack;
  frames.pop_back();
  std::vector<Refusal::Attempt> &tried = triedBelow(frames.size());
  if (succeeded(status)) {
    tried.clear();
  } else {
    ledger->undoTo(frame.journalMark);
    if (events)
      events->truncate(frame.eventCount);
    if (frame.cause && calls.observer && !hasFailed())
      guarded(*frame.rule, frame.cause->op, [&] {
        calls.observer->undone(
            rules[*frame.rule].first, frame.op,
            concat("'", frame.cause->op.name, "' ", frame.cause->standing));
      });
    if (frame.rule)
      tried.push_back(
          {*frame.rule, std::move(frame.reason), std::move(frame.cause)});
  }
  if (frames.empty())
    ledger->settle();
}

} // namespace shapetools
