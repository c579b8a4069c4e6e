#include "conversion/materializer.h"

namespace shapetools {

/// The op that needs the cast, by way of any further casts.
static Operation *userOf(Operation *cast) {
  SmallPtrSet<Operation *, 4> seen;
  while (isPendingCast(cast) && !cast->use_empty() && seen.insert(cast).second)
    cast = *cast->user_begin();
  return cast;
}

static SmallVector<Operation *> pendingCastsIn(Operation *scope) {
  SmallVector<Operation *> casts;
  scope->walk([&](Operation *op) {
    if (isPendingCast(op))
      casts.push_back(op);
  });
  return casts;
}

/// With rollback on, a dropped result that a pattern has asked for ends up as
/// two casts of each other. It is meant to be a cast of nothing.
static void breakCircle(Operation *cast) {
  Operation *source =
      cast->getNumOperands() ? cast->getOperand(0).getDefiningOp() : nullptr;
  if (source && source != cast && isPendingCast(source) &&
      llvm::equal(source->getOperands(), cast->getResults())) {
    source->setOperands({});
    source->moveBefore(cast);
  }
}

/// With rollback off, the driver casts a value anew for each user.
static void mergeEqualCasts(Operation *scope) {
  DenseMap<Value, SmallVector<Operation *, 1>> castsOf;
  for (Operation *cast : pendingCastsIn(scope)) {
    if (cast->getNumOperands() == 0)
      continue;
    auto &earlier = castsOf[cast->getOperand(0)];
    auto equal = llvm::find_if(earlier, [&](Operation *other) {
      return other->getBlock() == cast->getBlock() &&
             other->getAttrDictionary() == cast->getAttrDictionary() &&
             llvm::equal(other->getOperands(), cast->getOperands()) &&
             llvm::equal(other->getResultTypes(), cast->getResultTypes());
    });
    if (equal == earlier.end()) {
      earlier.push_back(cast);
      continue;
    }
    cast->replaceAllUsesWith(*equal);
    cast->erase();
  }
}

static bool materialize(ConversionState &state, Operation *cast,
                        size_t callback, bool isSource) {
  NewOps built(cast);
  std::optional<Values> values;
  bool wentWell = state.callPython(callback, OpSummary(cast), [&] {
    values = state.calls.materialization(callback, cast, isSource);
    built.collect();
    if (!values)
      return;
    if (!llvm::equal(ValueRange(*values).getTypes(), cast->getResultTypes()))
      throw UsageError("it gave ", listOf(ValueRange(*values)),
                       ", but was asked for ", listOf(cast->getResultTypes()));
    for (Value value : *values)
      if (!value.getParentBlock() ||
          !state.scope->isAncestor(value.getParentBlock()->getParentOp()))
        throw UsageError(
            "it gave a value that is not part of the IR being converted");
    if (llvm::any_of(*values, [&](Value value) {
          return value.getDefiningOp() == cast;
        }))
      throw UsageError("it gave the very cast that it is to replace");
    for (Operation *op : built.ops)
      if (std::string error = verifierError(op); !error.empty())
        throw UsageError("the new '", op->getName(),
                         "' does not verify: ", error);
  });
  if (!wentWell)
    return false;
  if (!values) {
    for (Operation *op : llvm::reverse(built.ops)) {
      op->dropAllDefinedValueUses();
      op->erase();
    }
    return false;
  }
  for (Operation *outermost : built.ops)
    outermost->walk<WalkOrder::PreOrder>([&](Operation *op) {
      state.undoLog->noteChanged(op, callback);
      state.record("inserted", op);
    });
  cast->replaceAllUsesWith(*values);
  cast->erase();
  return true;
}

/// Says which value the cast stands for, who needs it, and whose doing it is.
static void explainCast(ConversionState &state, Operation *cast) {
  ConversionFailure &failure = *state.failure;
  Operation *user = userOf(cast);
  std::string what;
  if (cast->getNumOperands() == 0) {
    auto dropper = state.undoLog->droppingRules.find(
        {cast->getLoc(), cast->getResult(0).getType()});
    what = dropper == state.undoLog->droppingRules.end()
               ? "a value that was dropped or erased"
               : concat("a value that pattern '", state.nameOf(dropper->second),
                        "' dropped or erased");
  } else if (Value first = cast->getOperand(0);
             auto argument = dyn_cast<BlockArgument>(first)) {
    what = concat("argument ", argument.getArgNumber(), " of ",
                  describe(argument.getOwner()->getParentOp()));
  } else {
    what = concat("the result of ", describe(first.getDefiningOp()));
  }
  failure.notes.emplace_back(user->getLoc(),
                             concat("'", user->getName(), "' needs ", what,
                                    " as ", listOf(cast->getResultTypes())));
  if (cast->getNumOperands())
    if (auto mismatch = state.undoLog->typeMismatches.find(cast->getOperand(0));
        mismatch != state.undoLog->typeMismatches.end())
      failure.notes.emplace_back(cast->getLoc(),
                                 concat("in pattern '",
                                        state.nameOf(mismatch->second.first),
                                        "', ", mismatch->second.second));
}

void resolveCasts(ConversionState &state) {
  const Conversion &conversion = state.conversion;
  SmallVector<Operation *> casts = pendingCastsIn(state.scope);
  if (casts.empty()) // Each walk over a large module misses the cache.
    return;
  llvm::for_each(casts, breakCircle);
  mergeEqualCasts(state.scope);
  for (Operation *cast : pendingCastsIn(state.scope)) {
    if (!conversion.buildsMaterializations) {
      unmarkCast(cast);
      state.record("inserted", cast);
      continue;
    }
    bool isSource = isSourceCast(cast);
    auto &candidates = isSource ? conversion.sourceMaterializations
                                : conversion.targetMaterializations;
    if (llvm::any_of(llvm::reverse(candidates), [&](size_t callback) {
          return materialize(state, cast, callback, isSource);
        }))
      continue;
    state.fail({ConversionFailure::NoMaterialization,
                OpSummary(cast),
                isSource ? "source" : "target",
                {candidates.rbegin(), candidates.rend()}});
    return explainCast(state, cast);
  }
}

} // namespace shapetools
