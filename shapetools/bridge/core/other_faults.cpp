// Where upstream's rules outside the shape dialect crash or go wrong.
#include "upstream_faults.h"

#include "queries.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "llvm/ADT/StringSwitch.h"

namespace shapetools {
namespace {

/// An extent may well change from one iteration to the next.
bool mayChangeCastExtents(Operation *op) {
  Block &body = op->getRegion(0).front();
  Operation *yield = body.getTerminator();
  for (auto [initial, carried, yielded] :
       llvm::zip(op->getOperands().take_back(op->getNumResults()),
                 body.getArguments().drop_front(), yield->getOperands())) {
    auto cast = initial.getDefiningOp<tensor::CastOp>();
    if (!cast)
      continue;
    Value last = yielded;
    while (auto update = last.getDefiningOp<DestinationStyleOpInterface>())
      last = update.getTiedOpOperand(llvm::cast<OpResult>(last))->get();
    auto castBack = last.getDefiningOp<tensor::CastOp>();
    if (last != carried && !(castBack && castBack.getSource().getType() ==
                                             cast.getSource().getType()))
      return true;
  }
  return false;
}

/// With no elements, their number does not tell the one dynamic extent.
bool expandsNoElements(Operation *op) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  return !type.hasStaticShape() && llvm::is_contained(type.getShape(), 0);
}

unsigned bitsOf(Value value) {
  Type element = getElementTypeOrSelf(value.getType());
  return element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
}

/// What the narrow type cut off does not come back.
bool comesFromNarrower(Operation *op) {
  return bitsOf(op->getOperand(0)) < bitsOf(op->getResult(0));
}

/// No constant has such a type.
bool hasDynamicResult(Operation *op) {
  return llvm::any_of(op->getResultTypes(), [](Type result) {
    auto type = dyn_cast<ShapedType>(result);
    return type && !type.hasStaticShape();
  });
}

/// A type between them may hide that the two shapes cannot be the same.
bool bitcastsBetweenShapes(Operation *op) {
  auto inner = op->getOperand(0).getDefiningOp<tensor::BitcastOp>();
  return inner && failed(verifyCompatibleShape(inner.getSource().getType(),
                                               op->getResult(0).getType()));
}

/// Such a tensor has no axis to ask for.
bool readsCastOfRankZero(Operation *op) {
  auto hiding = op->getOperand(0).getDefiningOp<tensor::CastOp>();
  return hiding && hiding.getSource().getType().hasRank() &&
         hiding.getSource().getType().getRank() == 0;
}

bool hasEncodedResult(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return type && type.getEncoding();
}

bool hasUnderTwoBits(Operation *op) { return bitsOf(op->getResult(0)) < 2; }

bool hasNoBits(Operation *op) { return bitsOf(op->getResult(0)) == 0; }

bool givesIndex(Operation *op) {
  return getElementTypeOrSelf(op->getResult(0).getType()).isIndex();
}

arith::IntegerOverflowFlags overflowFlagsOf(Operation *op) {
  auto flagged = cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return flagged.getOverflowAttr().getValue();
}

bool hasOverflowFlags(Operation *op) {
  return overflowFlagsOf(op) != arith::IntegerOverflowFlags::none;
}

/// The flags would then speak of the bits that the inner op cut off, too.
bool promisesMoreThanInnerTruncation(Operation *op) {
  auto inner = op->getOperand(0).getDefiningOp<arith::TruncIOp>();
  return inner &&
         !bitEnumContainsAll(overflowFlagsOf(inner), overflowFlagsOf(op));
}

bool hasConstantPredicate(Operation *op) {
  arith::CmpFPredicate predicate = cast<arith::CmpFOp>(op).getPredicate();
  return predicate == arith::CmpFPredicate::AlwaysFalse ||
         predicate == arith::CmpFPredicate::AlwaysTrue;
}

/// How a rule makes one constant of the inner op's and the outer op's.
enum class Merge { Sum, Product, InnerLessOuter, OuterLessInner };

/// Computed in more bits, since APInt's `sadd_ov` and its kin abort on `i0`.
bool wraps(Merge merge, APInt inner, APInt outer, bool isSigned) {
  unsigned bits = inner.getBitWidth();
  for (APInt *constant : {&inner, &outer})
    *constant =
        isSigned ? constant->sext(2 * bits + 1) : constant->zext(2 * bits + 1);
  APInt exact = merge == Merge::Sum              ? inner + outer
                : merge == Merge::Product        ? inner * outer
                : merge == Merge::InnerLessOuter ? inner - outer
                                                 : outer - inner;
  return !(isSigned ? exact.isSignedIntN(bits) : exact.isIntN(bits));
}

/// A flag that both ops have is kept, but holds only if the constant is exact.
bool keepsFlagWrongly(Merge merge, Operation *op, Value merged,
                      Value constant) {
  using Flags = arith::IntegerOverflowFlags;
  Operation *producer = merged.getDefiningOp();
  auto outer = dyn_cast_if_present<IntegerAttr>(constantOf(constant));
  if (!outer ||
      !isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(producer))
    return false;
  Flags kept = overflowFlagsOf(op) & overflowFlagsOf(producer);
  return llvm::any_of(producer->getOperands(), [&](Value operand) {
    auto inner = dyn_cast_if_present<IntegerAttr>(constantOf(operand));
    auto breaks = [&](Flags flag) {
      return bitEnumContainsAll(kept, flag) &&
             wraps(merge, inner.getValue(), outer.getValue(),
                   flag == Flags::nsw);
    };
    return inner && (breaks(Flags::nsw) || breaks(Flags::nuw));
  });
}

template <Merge How> bool mergesIntoWrappedConstant(Operation *op) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  return hasOverflowFlags(op) && (keepsFlagWrongly(How, op, lhs, rhs) ||
                                  keepsFlagWrongly(How, op, rhs, lhs));
}

/// Nothing if the shape is dynamic, or the number overflows.
std::optional<int64_t> elementCountOf(Value value) {
  auto type = cast<ShapedType>(value.getType());
  if (!type.hasStaticShape())
    return std::nullopt;
  int64_t count = 1;
  for (int64_t extent : type.getShape())
    if (llvm::MulOverflow(count, extent, count))
      return std::nullopt;
  return count;
}

/// The source's elements would not make up a tensor of the result's type.
bool changesElementCount(Operation *op) {
  std::optional<int64_t> count = elementCountOf(op->getOperand(0));
  return count && count != elementCountOf(op->getResult(0));
}

bool reshapesConstantWrongly(Operation *op) {
  return constantOf(op->getOperand(0)) && changesElementCount(op);
}

bool hasUncountableResult(Operation *op) {
  return !hasDynamicResult(op) && !elementCountOf(op->getResult(0));
}

bool expandsWrongly(Operation *op) {
  return expandsNoElements(op) || reshapesConstantWrongly(op);
}

/// What a `tensor.cast` has hidden is taken up again.
ArrayRef<int64_t> knownShapeOf(Value value) {
  auto hiding = value.getDefiningOp<tensor::CastOp>();
  bool isRanked = hiding && hiding.getSource().getType().hasRank();
  return cast<ShapedType>((isRanked ? hiding.getSource() : value).getType())
      .getShape();
}

/// The type is less static than the sizes, or these cannot be right.
bool hasOddOutputShape(Operation *op) {
  auto expand = cast<tensor::ExpandShapeOp>(op);
  if (static_cast<size_t>(expand.getResultType().getNumDynamicDims()) !=
      expand.getOutputShape().size())
    return true;
  SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
  ArrayRef<int64_t> source = knownShapeOf(expand.getSrc());
  for (auto [whole, group] :
       llvm::zip(source, expand.getReassociationIndices())) {
    std::optional<uint64_t> product = 1;
    for (int64_t axis : group) {
      auto size = getConstantIntValue(sizes[axis]);
      if (size && *size < 0)
        return true;
      product =
          size && product ? std::optional(*product * *size) : std::nullopt;
    }
    if (product && whole >= 0 && *product != static_cast<uint64_t>(whole))
      return true;
  }
  return false;
}

bool padsToAnotherExtent(Operation *op) {
  auto pad = cast<tensor::PadOp>(op);
  if (pad.getSourceType().getElementType() !=
      pad.getResultType().getElementType())
    return true;
  for (auto [from, low, high, to] :
       llvm::zip(knownShapeOf(pad.getSource()), pad.getMixedLowPad(),
                 pad.getMixedHighPad(), pad.getResultType().getShape())) {
    auto before = getConstantIntValue(low), after = getConstantIntValue(high);
    if (before.value_or(0) < 0 || after.value_or(0) < 0)
      return true;
    int64_t total = 0;
    if (before && after && from >= 0 &&
        (llvm::AddOverflow(*before, *after, total) ||
         llvm::AddOverflow(total, from, total) || (to >= 0 && total != to)))
      return true;
  }
  return false;
}

/// The two together would have a static extent that the result does not, or
/// amounts whose sum could be taken for the mark of a dynamic one.
bool padsTwiceToAnotherExtent(Operation *op) {
  auto outer = cast<tensor::PadOp>(op);
  auto inner = outer.getSource().getDefiningOp<tensor::PadOp>();
  if (!inner)
    return false;
  for (auto [axis, from] : llvm::enumerate(inner.getSourceType().getShape())) {
    int64_t total = std::max<int64_t>(from, 0);
    bool isStatic = from >= 0;
    for (tensor::PadOp pad : {inner, outer})
      for (OpFoldResult amount :
           {pad.getMixedLowPad()[axis], pad.getMixedHighPad()[axis]}) {
        std::optional<int64_t> constant = getConstantIntValue(amount);
        isStatic &= constant.has_value();
        if (constant.value_or(0) < 0 ||
            llvm::AddOverflow(total, constant.value_or(0), total))
          return true;
      }
    if (isStatic && total != outer.getResultType().getDimSize(axis))
      return true;
  }
  return false;
}

bool padsDynamicSliceOfPadding(Operation *op) {
  auto slice = op->getOperand(0).getDefiningOp<tensor::ExtractSliceOp>();
  auto inner =
      slice ? slice.getSource().getDefiningOp<tensor::PadOp>() : nullptr;
  if (!inner)
    return false;
  llvm::SmallBitVector padded = inner.getPaddedDims();
  return llvm::any_of(padded.set_bits(), [&](unsigned axis) {
    return slice.getSourceType().isDynamicDim(axis);
  });
}

/// Casts hide that two operands give one loop different lengths.
bool hidesDisagreement(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return false;
  DenseMap<AffineExpr, int64_t> lengths;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType()))
      continue;
    for (auto [index, size] :
         llvm::zip(structured.getMatchingIndexingMap(&operand).getResults(),
                   knownShapeOf(operand.get())))
      if (size >= 0 && isa<AffineDimExpr>(index) &&
          lengths.try_emplace(index, size).first->second != size)
        return true;
  }
  return false;
}

bool isPoison(Value value) {
  return isa_and_present<ub::PoisonAttr>(constantOf(value));
}

bool hasPoison(Operation *op) {
  return llvm::any_of(op->getOperands(), isPoison);
}

bool insertsPoisonIntoConstant(Operation *op) {
  Value into = op->getOperand(1);
  return isPoison(op->getOperand(0)) && constantOf(into) && !isPoison(into);
}

/// The rules of these ops take any constant offset or size for an integer.
bool mixesStaticAndDynamicSizes(StringRef op) {
  return llvm::is_contained<StringRef>(
      {"affine.delinearize_index", "affine.linearize_index", "linalg.pack",
       "linalg.unpack", "memref.reinterpret_cast", "memref.subview",
       "scf.forall", "tensor.extract_slice", "tensor.insert_slice",
       "tensor.pad", "tensor.parallel_insert_slice"},
      op);
}

/// -2^63 is the mark of a dynamic size.
bool cannotBeStatic(Value size) {
  return isPoison(size) || getConstantIntValue(size) == ShapedType::kDynamic;
}

/// A rule reads the sizes of up to two such ops above its root, too.
template <int Above = 2> bool hasUnusableSize(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    if (operand.getType().isIndex() && cannotBeStatic(operand))
      return true;
    Operation *producer = operand.getDefiningOp();
    if constexpr (Above > 0)
      return producer &&
             mixesStaticAndDynamicSizes(producer->getName().getStringRef()) &&
             hasUnusableSize<Above - 1>(producer);
    return false;
  });
}

template <FaultTest First, FaultTest Second> bool either(Operation *op) {
  return First(op) || Second(op);
}

} // namespace

FaultTest faultOutsideShapeOf(StringRef rule) {
  StringRef root = rule.split('<').second.rtrim('>');
  return llvm::StringSwitch<FaultTest>(rule)
      .Case("fold<arith.addui_extended>", either<hasDynamicResult, hasPoison>)
      .Case("fold<arith.ceildivsi>", hasUnderTwoBits)
      .Case("fold<arith.cmpi>", hasDynamicResult)
      .Case("fold<arith.maxsi>", hasNoBits)
      .Case("fold<arith.minsi>", hasNoBits)
      .Case("fold<arith.trunci>",
            either<hasNoBits, promisesMoreThanInnerTruncation>)
      .Case("fold<arith.xori>", hasDynamicResult)
      .Case("fold<tensor.collapse_shape>", reshapesConstantWrongly)
      .Case("fold<tensor.expand_shape>", expandsWrongly)
      .Case("fold<tensor.extract_slice>",
            either<hasUnusableSize, hasUncountableResult>)
      .Case("fold<tensor.from_elements>", hasPoison)
      .Case("fold<vector.insert>", insertsPoisonIntoConstant)
      .Case("AddIAddConstant<arith.addi>",
            mergesIntoWrappedConstant<Merge::Sum>)
      .Case("AddISubConstantLHS<arith.addi>",
            mergesIntoWrappedConstant<Merge::Sum>)
      .Case("AddISubConstantRHS<arith.addi>",
            mergesIntoWrappedConstant<Merge::OuterLessInner>)
      .Case("ChainedTensorBitcast<tensor.bitcast>", bitcastsBetweenShapes)
      .Case("CmpFIntToFPConst<arith.cmpf>", hasConstantPredicate)
      .Case("ConvertToStaticExpandShape<tensor.expand_shape>",
            hasOddOutputShape)
      .Case("DimOfCastOp<tensor.dim>", readsCastOfRankZero)
      .Case("FoldConsecutiveConstantPadding<tensor.pad>",
            either<hasUnusableSize, padsTwiceToAnotherExtent>)
      .Case("FoldEmptyTensorWithCastOp<tensor.cast>", hasEncodedResult)
      .Case("FoldOrthogonalPaddings<tensor.pad>",
            either<hasUnusableSize, padsDynamicSliceOfPadding>)
      .StartsWith("FoldReshapeWith", changesElementCount)
      .Case("FoldSourceTensorCast<tensor.pad>",
            either<hasUnusableSize, padsToAnotherExtent>)
      .Case("FoldStaticPadding<tensor.pad>",
            either<hasUnusableSize, padsToAnotherExtent>)
      .Case("FoldStaticZeroPadding<tensor.pad>",
            either<hasUnusableSize, padsToAnotherExtent>)
      .Case("FoldTensorCastProducerOp", hidesDisagreement)
      .Case("ForOpTensorCastFolder<scf.for>", mayChangeCastExtents)
      .Case("IndexCastOfIndexCast<arith.index_cast>", comesFromNarrower)
      .Case("IndexCastUIOfIndexCastUI<arith.index_castui>", comesFromNarrower)
      .Case("MulIMulIConstant<arith.muli>",
            mergesIntoWrappedConstant<Merge::Product>)
      .Case("MulSIExtendedRHSOne<arith.mulsi_extended>", givesIndex)
      .Case("SubILHSAddConstant<arith.subi>",
            mergesIntoWrappedConstant<Merge::OuterLessInner>)
      .Case("SubILHSSubConstantLHS<arith.subi>",
            mergesIntoWrappedConstant<Merge::OuterLessInner>)
      .Case("SubILHSSubConstantRHS<arith.subi>",
            mergesIntoWrappedConstant<Merge::Sum>)
      .Case("SubIRHSAddConstant<arith.subi>",
            mergesIntoWrappedConstant<Merge::InnerLessOuter>)
      .Case("SubIRHSSubConstantLHS<arith.subi>",
            mergesIntoWrappedConstant<Merge::InnerLessOuter>)
      .Case("SubIRHSSubConstantRHS<arith.subi>",
            mergesIntoWrappedConstant<Merge::Sum>)
      .Case("SubISubILHSRHSLHS<arith.subi>", hasDynamicResult)
      .Case("TruncIShrSIToTrunciShrUI<arith.trunci>", hasOverflowFlags)
      .Default(mixesStaticAndDynamicSizes(root) ? hasUnusableSize<> : nullptr);
}

} // namespace shapetools
