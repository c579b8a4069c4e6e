#include "upstream_faults.h"

#include "queries.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

namespace shapetools {
namespace {

/// Poison and resource blobs fail the folders' unchecked casts, and they would
/// list every extent of a huge splat.
bool hasOddConstant(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    Attribute constant = constantOf(operand);
    if (isa_and_present<DenseIntElementsAttr>(constant))
      return isHugeSplat(constant);
    return constant && !isa<IntegerAttr>(constant);
  });
}

bool hasNoPlainOperands(Operation *op) {
  return op->getNumOperands() == 0 || hasOddConstant(op);
}

bool takesScalableVector(Operation *op) {
  auto vector = dyn_cast<VectorType>(op->getOperand(0).getType());
  return vector && vector.isScalable();
}

bool mayHaveErrorOperand(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    if (auto shapeOf = operand.getDefiningOp<shape::ShapeOfOp>())
      return !isa<ShapedType>(shapeOf.getArg().getType()) ||
             takesScalableVector(shapeOf);
    return isa<shape::ShapeType>(operand.getType()) && !constantOf(operand);
  });
}

bool mayDropError(Operation *op) {
  return hasNoPlainOperands(op) || mayHaveErrorOperand(op);
}

bool hasEncoding(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getEncoding();
}

bool comparesEncodings(Operation *op) {
  return hasNoPlainOperands(op) ||
         llvm::any_of(op->getOperandTypes(), hasEncoding);
}

std::optional<int64_t> integerOperand(Operation *op, unsigned position) {
  if (auto value = dyn_cast_if_present<IntegerAttr>(
          constantOf(op->getOperand(position))))
    return value.getValue().getSExtValue();
  return std::nullopt;
}

bool isNotKnownToPass(Operation *op) {
  return integerOperand(op, 0).value_or(0) == 0;
}

bool roundsUpToZero(Operation *op) {
  int64_t lhs = integerOperand(op, 0).value_or(0);
  int64_t rhs = integerOperand(op, 1).value_or(0);
  return lhs != 0 && rhs != 0 && rhs != -1 && (lhs < 0) != (rhs < 0) &&
         lhs / rhs == 0;
}

bool hasNegativePosition(Operation *op) {
  return integerOperand(op, 1).value_or(0) < 0;
}

bool hasAxisPastRank(Operation *op) {
  auto type = cast<ShapedType>(op->getOperand(0).getType());
  int64_t axis = integerOperand(op, 1).value_or(0);
  return type.hasRank() && (axis < 0 || axis >= type.getRank());
}

int64_t countNonEmptyShapes(Operation *op) {
  return llvm::count_if(op->getOperands(), [](Value operand) {
    if (auto constant = operand.getDefiningOp<shape::ConstShapeOp>())
      return !constant.getShape().empty();
    auto tensor = dyn_cast<RankedTensorType>(operand.getType());
    return !tensor || tensor.getDimSize(0) != 0;
  });
}

bool leavesOneOperand(Operation *op) { return countNonEmptyShapes(op) < 2; }

bool repeatsOneOperand(Operation *op) {
  return llvm::all_equal(op->getOperands());
}

bool mistypesEmptyShape(Operation *op) {
  Type type = op->getResult(0).getType();
  return countNonEmptyShapes(op) == 0 && !isa<shape::ShapeType>(type) &&
         type != shape::getExtentTensorType(op->getContext(), 0);
}

bool castsFromUnranked(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    auto cast = operand.getDefiningOp<tensor::CastOp>();
    return cast && !cast.getSource().getType().hasRank();
  });
}

bool castsBetweenLengths(Operation *op) {
  Type type = op->getResult(0).getType();
  return op->getNumOperands() == 1 && isa<TensorType>(type) &&
         failed(verifyCompatibleShape(op->getOperand(0).getType(), type));
}

bool hasNoConstantExtentTensor(Operation *op) {
  return isa<shape::ShapeType>(op->getResult(0).getType()) ||
         takesScalableVector(op);
}

bool returnsEncoding(Operation *op) {
  return hasEncoding(op->getResult(0).getType());
}

bool needsTwoCasts(Operation *op) {
  auto reshape = op->getOperand(0).getDefiningOp<tensor::ReshapeOp>();
  auto to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!reshape || !to)
    return false;
  auto from = cast<RankedTensorType>(reshape.getShape().getType());
  if (from.getElementType().isIndex())
    return failed(verifyCompatibleShape(from, to));
  return from.clone(to.getElementType()) != to;
}

bool startsFromIndex(Operation *op) {
  auto source = op->getOperand(0).getDefiningOp<shape::SizeToIndexOp>();
  return source && source.getArg().getType().isIndex();
}

bool hasNoTensorDim(Operation *op) {
  auto shapeOf = op->getOperand(0).getDefiningOp<shape::ShapeOfOp>();
  if (!shapeOf)
    return false;
  auto tensor = dyn_cast<TensorType>(shapeOf.getArg().getType());
  return !tensor || (tensor.hasRank() && tensor.getRank() == 0);
}

bool joinsOtherBlocks(Operation *op) {
  return llvm::any_of(op->getOperands(), [&](Value witness) {
    return witness.getParentBlock() != op->getBlock();
  });
}

/// Their values are `i1` attributes, though a witness is no `i1`.
bool choosesBetweenConstantWitnesses(Operation *op) {
  return isa<shape::WitnessType>(op->getResult(0).getType()) &&
         constantOf(op->getOperand(1)) && constantOf(op->getOperand(2)) &&
         !constantOf(op->getOperand(0)) &&
         op->getOperand(1) != op->getOperand(2);
}

} // namespace

FaultTest faultOf(StringRef rule) {
  return llvm::StringSwitch<FaultTest>(rule)
      .Case("fold<arith.select>", choosesBetweenConstantWitnesses)
      .Case("fold<shape.any>", mayDropError)
      .Case("fold<shape.assuming_all>", hasOddConstant)
      .Case("fold<shape.broadcast>", hasNoPlainOperands)
      .Case("fold<shape.concat>", hasOddConstant)
      .Case("fold<shape.cstr_broadcastable>", mayDropError)
      .Case("fold<shape.cstr_require>", isNotKnownToPass)
      .Case("fold<shape.dim>", takesScalableVector)
      .Case("fold<shape.div>", roundsUpToZero)
      .Case("fold<shape.from_extents>", hasOddConstant)
      .Case("fold<shape.get_extent>", hasNegativePosition)
      .Case("fold<shape.is_broadcastable>", mayHaveErrorOperand)
      .Case("fold<shape.num_elements>", hasOddConstant)
      .Case("fold<shape.shape_eq>", comparesEncodings)
      .Case("fold<shape.split_at>", hasOddConstant)
      .Case("fold<shape.to_extent_tensor>", hasOddConstant)
      .Case("AssumingAllOfCstrBroadcastable<shape.assuming_all>",
            joinsOtherBlocks)
      .Case("AssumingWithTrue<shape.assuming>", isNotKnownToPass)
      .Case("BroadcastForwardSingleOperandPattern<shape.broadcast>",
            castsBetweenLengths)
      .Case("CanonicalizeCastExtentTensorOperandsPattern<shape.broadcast>",
            castsFromUnranked)
      .Case("CanonicalizeCastExtentTensorOperandsPattern<"
            "shape.cstr_broadcastable>",
            castsFromUnranked)
      .Case("CstrBroadcastableEqOps<shape.cstr_broadcastable>",
            mayHaveErrorOperand)
      .Case("ExtractFromShapeOfExtentTensor<tensor.extract>", hasNoTensorDim)
      .Case("RemoveDuplicateOperandsPattern<shape.cstr_broadcastable>",
            repeatsOneOperand)
      .Case("RemoveEmptyShapeOperandsPattern<shape.broadcast>",
            mistypesEmptyShape)
      .Case("RemoveEmptyShapeOperandsPattern<shape.cstr_broadcastable>",
            leavesOneOperand)
      .Case("SelectI1ToNot<arith.select>", choosesBetweenConstantWitnesses)
      .Case("ShapeOfFromReshape<shape.shape_of>", needsTwoCasts)
      .Case("ShapeOfOpToConstShapeOp<shape.shape_of>",
            hasNoConstantExtentTensor)
      .Case("SimplifyDimOfAllocOp<memref.dim>", hasAxisPastRank)
      .Case("SizeToIndexToSizeCanonicalization<shape.index_to_size>",
            startsFromIndex)
      .Case("TensorCastConstShape<tensor.cast>", returnsEncoding)
      .Default(faultOutsideShapeOf(rule));
}

bool breaksShapeMaterializer(Attribute value, Type type) {
  if (isa<ub::PoisonAttr>(value))
    return false;
  if (isa<shape::ShapeType>(type) || shape::isExtentTensorType(type)) {
    auto extents = dyn_cast<DenseIntElementsAttr>(value);
    return !extents || extents.getType().getRank() != 1;
  }
  return (isa<shape::SizeType>(type) && !isa<IntegerAttr>(value)) ||
         (isa<shape::WitnessType>(type) && !isa<BoolAttr>(value));
}

} // namespace shapetools
