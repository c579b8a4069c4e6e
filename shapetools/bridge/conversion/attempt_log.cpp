#include "conversion/attempt_log.h"

namespace shapetools {

void AttemptLog::begin(const Pattern &pattern, Operation *op) {
  stack.push_back({&pattern, op, state.undoLog->mark(),
                   state.events ? state.events->size() : 0});
}

void AttemptLog::end(LogicalResult status) {
  if (ends.isRepeat())
    return;
  Entry entry = std::move(stack.back());
  stack.pop_back();
  ends.noteEnd(entry.isRolledBack);
  std::vector<LegalizationFailure::Attempt> &tried = triedAt(stack.size());
  if (succeeded(status)) {
    tried.clear();
  } else {
    state.undoLog->undoTo(entry.undoMark);
    if (state.events)
      state.events->truncate(entry.eventCount);
    if (entry.cause && state.calls.observer)
      state.callPython(*entry.rule, entry.cause->op, [&] {
        state.calls.observer->undone(
            state.nameOf(*entry.rule), entry.op,
            concat("'", entry.cause->op.name, "' ", entry.cause->legality));
      });
    if (entry.rule)
      tried.push_back(
          {*entry.rule, std::move(entry.reason), std::move(entry.cause)});
  }
  if (stack.empty())
    state.undoLog->commit();
}

bool AttemptLog::isRecursing() const {
  return llvm::any_of(llvm::drop_end(stack), [&](const Entry &outer) {
    return outer.pattern == stack.back().pattern;
  });
}

std::vector<LegalizationFailure::Attempt> &AttemptLog::triedAt(size_t depth) {
  return depth ? stack[depth - 1].tried : triedAtTop;
}

LogicalResult AttemptLog::giveUp(Operation *op) {
  const Conversion &conversion = state.conversion;
  size_t depth = stack.size() - 1;
  auto tried = std::exchange(triedAt(depth), {});
  auto record = [&] {
    return std::make_shared<LegalizationFailure>(LegalizationFailure{
        OpSummary(op), legality.explain(op), std::move(tried)});
  };
  // The pattern that built the op, if one did.
  Entry *maker = depth ? &stack[depth - 1] : nullptr;
  if (state.hasFailed()) {
    // Nothing more is worth saying.
  } else if (maker && conversion.rollback) {
    maker->cause = record();
  } else if (maker) {
    state.fail({ConversionFailure::NeedsRollback,
                OpSummary(op),
                "",
                {*maker->rule},
                record()});
  } else if (conversion.mode == Conversion::Full ||
             (conversion.mode == Conversion::Partial &&
              legality.target.isIllegal(op))) {
    state.fail({ConversionFailure::Illegal, OpSummary(op), "", {}, record()});
  }

  if (state.hasFailed() && !conversion.rollback)
    return statusToAbort(conversion.rollback);
  // The driver is about to roll back.
  if (maker) {
    maker->isRolledBack = true;
    state.undoLog->undoTo(maker->undoMark);
  } else if (state.hasFailed()) {
    state.undoLog->releaseBlocks();
  }
  return failure();
}

} // namespace shapetools
