#include "analysis/formulas.h"

#include "support/queries.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

namespace shapetools {
namespace {

Formula joined(StringRef kind, Formula lhs, Formula rhs) {
  // A braced list would copy both operands, at each level of a long sum.
  Formula formula{kind.str()};
  formula.operands.push_back(std::move(lhs));
  formula.operands.push_back(std::move(rhs));
  return formula;
}

Formula ofAffine(AffineExpr expression, ArrayRef<Formula> operands,
                 unsigned dimensions) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return {"constant", constant.getValue()};
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  AffineExprKind kind = binary.getKind();
  return joined(kind == AffineExprKind::Add        ? "arith.addi"
                : kind == AffineExprKind::Mul      ? "arith.muli"
                : kind == AffineExprKind::FloorDiv ? "arith.floordivsi"
                : kind == AffineExprKind::CeilDiv  ? "arith.ceildivsi"
                                                   : "mod",
                ofAffine(binary.getLHS(), operands, dimensions),
                ofAffine(binary.getRHS(), operands, dimensions));
}

Formula ofResult(Operation *op, Block *scratch);

/// What was built in `scratch` is spelt out, as it will not last.
Formula ofValue(OpFoldResult size, Block *scratch) {
  if (!size)
    return {};
  if (auto number = getConstantIntValue(size))
    return {"constant", *number};
  auto value = dyn_cast<Value>(size);
  if (!value || !value.getType().isIndex())
    return {};
  if (value.getParentBlock() != scratch)
    return {"value", 0, value};
  return ofResult(value.getDefiningOp(), scratch);
}

Formula ofResult(Operation *op, Block *scratch) {
  StringRef name = op->getName().getStringRef();
  if (name == "tensor.dim" || name == "memref.dim") {
    auto axis = getConstantIntValue(op->getOperand(1));
    if (!axis || op->getOperand(0).getParentBlock() == scratch)
      return {};
    return {"extent", *axis, op->getOperand(0)};
  }
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return ofValue(operand, scratch);
  });
  if (name.starts_with("arith.") && operands.size() == 2)
    return joined(name, operands[0], operands[1]);
  if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return {};
  AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
  Formula all;
  for (auto [position, result] : llvm::enumerate(map.getResults())) {
    Formula one = ofAffine(result, operands, map.getNumDims());
    StringRef kind = name == "affine.min" ? "arith.minsi" : "arith.maxsi";
    all = position ? joined(kind, std::move(all), one) : one;
  }
  return all;
}

std::vector<Formula> reified(OpResult result) {
  Operation *op = result.getOwner();
  if (!hasInterface(op->getName(), "ReifyRankedShapedTypeOpInterface"))
    return {};
  // Building an op of a dialect that is not loaded would abort.
  for (StringRef dialect : {"affine", "arith", "tensor"})
    if (!op->getContext()->getLoadedDialect(dialect))
      return {};
  // On a copy, since some implementations insert next to their op.
  Block scratch;
  OpBuilder builder = OpBuilder(op->getContext());
  builder.setInsertionPointToEnd(&scratch);
  Operation *copy = builder.clone(*op);
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(builder, copy, shapes)) ||
      shapes.size() != op->getNumResults())
    return {};
  std::vector<Formula> formulas;
  for (OpFoldResult size : shapes[result.getResultNumber()])
    formulas.push_back(ofValue(size, &scratch));
  return formulas;
}

Formula bounded(OpResult result, std::optional<int64_t> axis) {
  if (!hasInterface(result.getOwner()->getName(), "ValueBoundsOpInterface"))
    return {};
  auto isOutside = [&](Value value, auto, auto &) {
    Operation *owner = value.getDefiningOp();
    return !result.getOwner()->isAncestor(
        owner ? owner : value.getParentBlock()->getParentOp());
  };
  AffineMap map;
  ValueDimList known;
  if (failed(ValueBoundsConstraintSet::computeBound(
          map, known, presburger::BoundType::EQ, {result, axis}, isOutside)))
    return {};
  auto operands = llvm::map_to_vector(known, [](auto pair) {
    return Formula{pair.second ? "extent" : "value", pair.second.value_or(0),
                   pair.first};
  });
  return ofAffine(map.getResult(0), operands, map.getNumDims());
}

} // namespace

std::vector<Formula> formulasOf(Value value) {
  auto result = dyn_cast<OpResult>(value);
  auto type = dyn_cast<ShapedType>(value.getType());
  std::vector<Formula> formulas(type && type.hasRank() ? type.getRank() : 1);
  // A pattern may ask in the middle of an edit, and the interfaces trust the
  // op.
  if (!result || !verifierError(result.getOwner(), false).empty())
    return formulas;
  Operation *op = result.getOwner();
  if (value.getType().isIndex()) {
    Block none;
    if (op->getName().getDialectNamespace() == "affine")
      formulas[0] = ofResult(op, &none);
    if (formulas[0].kind == "unknown" && !op->getNumRegions())
      formulas[0] = bounded(result, std::nullopt);
  }
  if (!type || !type.hasRank())
    return formulas;

  if (auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op);
      destinationStyle && isa<TensorType>(type) &&
      destinationStyle.getNumDpsInits() == op->getNumResults()) {
    Value init = destinationStyle.getTiedOpOperand(result)->get();
    for (auto [axis, formula] : llvm::enumerate(formulas))
      formula = {"extent", static_cast<int64_t>(axis), init};
    return formulas;
  }
  if (auto found = reified(result); found.size() == formulas.size())
    formulas = std::move(found);
  for (auto [axis, formula] : llvm::enumerate(formulas))
    if (formula.kind == "unknown" && type.isDynamicDim(axis) &&
        !op->getNumRegions())
      formula = bounded(result, axis);
  return formulas;
}

} // namespace shapetools
