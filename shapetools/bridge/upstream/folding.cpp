#include "upstream/folding.h"

#include "compat/dialects.h"

#include "support/queries.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {
namespace {

SmallVector<Attribute, 4> constantOperands(Operation *op) {
  return llvm::map_to_vector<4>(op->getOperands(), constantOf);
}

/// Appends the value for `result` to `fold`, or says why there is none.
std::string materialize(Attribute value, OpResult result, Fold &fold) {
  Operation *op = result.getOwner();
  Type type = result.getType();
  Dialect *dialect = op->getDialect();
  if (dialect && !materializerAborts(dialect, value, type)) {
    OpBuilder builder(op->getContext());
    if (op->getBlock())
      builder.setInsertionPoint(op);
    Operation *constant =
        dialect->materializeConstant(builder, value, type, op->getLoc());
    auto *fallback = dialect->getRegisteredInterface<ConstantMaterializer>();
    if (!constant && fallback)
      constant = fallback->materialize(builder, value, type, op->getLoc());
    if (constant) {
      fold.constants.push_back(constant);
      fold.values.push_back(constant->getResult(0));
      if (fold.values.back().getType() == type &&
          verifierError(constant).empty())
        return {};
    }
  }
  fold.hasWrongType = true;
  if (auto typed = dyn_cast<TypedAttr>(value); typed && typed.getType() != type)
    return typeMismatch("folded attribute", typed.getType(), result);
  return concat("the dialect of '", op->getName(), "' has no constant op for ",
                value, " as ", type);
}

std::string checkInPlace(Operation *op, OpCopy &before) {
  for (auto [result, type] : llvm::zip(op->getResults(), before.oldTypes()))
    if (result.getType() != type)
      return concat("the fold in place changes result ",
                    result.getResultNumber(), " of '", op->getName(), "' from ",
                    type, " to ", result.getType(),
                    "; only a pattern may change a type");
  std::string error = verifierError(op, /*recursively=*/false);
  return error.empty() ? error : "the op no longer verifies: " + error;
}

std::string collectValues(Operation *op, ArrayRef<OpFoldResult> results,
                          Fold &fold) {
  if (results.size() != op->getNumResults())
    return concat("the fold has ", results.size(), " value(s), but '",
                  op->getName(), "' has ", op->getNumResults(), " result(s)");
  for (auto [folded, result] : llvm::zip(results, op->getResults())) {
    if (!folded)
      return concat("result ", result.getResultNumber(), " has no value");
    if (auto attribute = dyn_cast<Attribute>(folded)) {
      if (auto problem = materialize(attribute, result, fold); !problem.empty())
        return problem;
      continue;
    }
    Value value = cast<Value>(folded);
    if (value.getType() != result.getType()) {
      fold.hasWrongType = true;
      return typeMismatch("folded value", value.getType(), result);
    }
    if (value.getDefiningOp() == op)
      return "the op is replaced with itself";
    fold.values.push_back(value);
  }
  return {};
}

} // namespace

std::string typeMismatch(StringRef what, Type type, OpResult result) {
  Type wanted = result.getType();
  std::string text = concat("the ", what, " is ", type, ", but result ",
                            result.getResultNumber(), " of '",
                            result.getOwner()->getName(), "' is ", wanted);
  if (type.getContext() != wanted.getContext())
    return text + " (the former belongs to another context)";
  if (isa<TensorType>(type) && isa<TensorType>(wanted) &&
      getElementTypeOrSelf(type) == getElementTypeOrSelf(wanted) &&
      succeeded(verifyCompatibleShape(type, wanted)))
    return text + "; static and dynamic extents differ, so it takes a "
                  "tensor.cast, which a pattern can build";
  return text;
}

Fold checkFold(Operation *op, ArrayRef<OpFoldResult> results, OpCopy &before) {
  Fold fold;
  fold.kind = results.empty() ? Fold::InPlace : Fold::Replace;
  std::string problem = results.empty() || before.typesDiffer()
                            ? checkInPlace(op, before)
                            : collectValues(op, results, fold);
  if (problem.empty())
    return fold;
  for (Operation *constant : fold.constants)
    constant->erase();
  bool hasWrongType = fold.hasWrongType || before.typesDiffer();
  before.restore();
  return {Fold::Nothing, {}, {}, std::move(problem), nullptr, hasWrongType};
}

bool fitsResults(ArrayRef<OpFoldResult> results, Operation *op) {
  for (auto [folded, result] : llvm::zip(results, op->getResults())) {
    if (auto value = dyn_cast_if_present<Value>(folded)) {
      if (value.getType() != result.getType())
        return false;
      continue;
    }
    // Only the dialect knows whether it has a constant of another type.
    auto typed =
        dyn_cast_if_present<TypedAttr>(dyn_cast_if_present<Attribute>(folded));
    if (!typed || typed.getType() == result.getType())
      continue;
    Fold trial;
    bool fits = materialize(typed, result, trial).empty();
    for (Operation *constant : trial.constants)
      constant->erase();
    if (!fits)
      return false;
  }
  return true;
}

Fold foldUpstream(Operation *op, Guards guards) {
  if (const Guard *guard = objectionTo(op, guards))
    return {Fold::Nothing, {}, {}, {}, guard};
  llvm::SaveAndRestore<Enforcement *> asked(Enforcement::current, nullptr);
  auto constants = constantOperands(op);
  OpCopy before(op);
  SmallVector<OpFoldResult, 2> results;
  // Not Operation::fold, which aborts on a result of the wrong type.
  bool folded = succeeded(op->getName().foldHook(op, constants, results));
  if (!folded && op->getDialect())
    if (auto *fallback = dyn_cast<DialectFoldInterface>(op->getDialect()))
      folded = succeeded(fallback->fold(op, constants, results));
  // The folder of shape.assuming_all drops operands without saying so.
  if (!folded && op->getNumOperands() == constants.size())
    return {};
  return checkFold(op, results, before);
}

bool foldAsStock(Operation *op) {
  GreedyRewriteConfig config;
  config.setStrictness(GreedyRewriteStrictness::ExistingOps)
      .enableConstantCSE(false);
  bool changed = false;
  (void)applyOpPatternsGreedily(op, {}, config, &changed);
  return changed;
}

Fold sortOperands(Operation *op) {
  SmallVector<OpFoldResult> none;
  Fold fold;
  if (succeeded(OpTrait::impl::foldCommutative(op, constantOperands(op), none)))
    fold.kind = Fold::InPlace;
  return fold;
}

} // namespace shapetools
