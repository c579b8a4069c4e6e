// What upstream's helpers assert or take for granted. In the bridge, a failed
// SHAPETOOLS_NEED raises. In a rule that is compiled for `native`, it falls
// back on Python, which then raises.
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

// Their header is slow to read, and few rules need it.
namespace mlir::affine {
bool isValidDim(Value value);
bool isValidSymbol(Value value);
} // namespace mlir::affine

namespace shapetools::checks {
using namespace mlir;
using Indices = ArrayRef<OpFoldResult>;
using Numbers = ArrayRef<int64_t>;

template <typename T> void need(T &&condition, const char *problem) {
  SHAPETOOLS_NEED(condition, problem);
}

inline void inRange(int64_t position, int64_t count) {
  SHAPETOOLS_NEED(position >= 0 && position < count, position,
                  " is out of range, as it must be below ", count);
}

inline void sameLength(size_t given, size_t wanted) {
  SHAPETOOLS_NEED(given == wanted, "expected ", wanted, " item(s), but got ",
                  given);
}

// Numbers

/// MLIR allows more, but a product or a quotient would then take minutes.
inline void isWidth(int64_t width) {
  SHAPETOOLS_NEED(width > 0 && width <= 1 << 16,
                  "a width is from 1 to 65,536, and not ", width);
}

inline void fitsInBits(int64_t number, int64_t width, bool isSigned) {
  isWidth(width);
  SHAPETOOLS_NEED(isSigned ? llvm::isIntN(width, number)
                           : number >= 0 && llvm::isUIntN(width, number),
                  number, " does not fit in ", width, " bits as ",
                  isSigned ? "a signed" : "an unsigned", " number");
}

inline void hasBits(const APInt &number) {
  need(number.getBitWidth(), "the number has no bits");
}

inline void isNonZero(const APInt &number) {
  need(!number.isZero(), "the number is 0");
}

inline void areAlike(const APInt &first, const APInt &second) {
  SHAPETOOLS_NEED(first.getBitWidth() == second.getBitWidth(),
                  "the widths differ: ", first.getBitWidth(), " and ",
                  second.getBitWidth());
}
inline void areAlike(const APInt &first, int64_t) { hasBits(first); }
inline void areAlike(const APFloat &first, const APFloat &second) {
  need(&first.getSemantics() == &second.getSemantics(), "the formats differ");
}

inline void canShift(const APInt &number, const APInt &) { hasBits(number); }
inline void canShift(const APInt &number, int64_t count) {
  hasBits(number), inRange(count, number.getBitWidth() + 1);
}

/// Arithmetic in any other format aborts where it needs what is missing.
inline void isComplete(const llvm::fltSemantics &format) {
  need(APFloat::semanticsHasZero(format) && APFloat::semanticsHasNaN(format) &&
           APFloat::semanticsHasSignedRepr(format),
       "the format lacks a zero, a sign or a NaN");
}

inline void fitsIn(const APFloat &number, const llvm::fltSemantics &format) {
  need(APFloat::isRepresentableBy(number.getSemantics(), format),
       "the format is too large; call convert first");
}

inline void fits(const APInt &number, Type type) {
  SHAPETOOLS_NEED(type.isIndex() ? number.getBitWidth() == 64
                                 : type.isInteger(number.getBitWidth()),
                  "an integer of ", number.getBitWidth(), " bits is no ", type);
}
inline void fits(const APFloat &number, Type type) {
  auto floatType = dyn_cast<FloatType>(type);
  SHAPETOOLS_NEED(floatType &&
                      &floatType.getFloatSemantics() == &number.getSemantics(),
                  "the float is not in the format of ", type);
}
inline void fits(Attribute element, Type type) {
  SHAPETOOLS_NEED((isa<IntegerAttr, FloatAttr>(element)) &&
                      cast<TypedAttr>(element).getType() == type,
                  element, " is no ", type);
}

/// Or semi-affine, which upstream's simplifier takes too.
inline void isAffine(AffineExpr expr) {
  expr.walk([](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add)
      return;
    if (part.getKind() == AffineExprKind::Mul)
      return need(binary.getLHS().isSymbolicOrConstant() ||
                      binary.getRHS().isSymbolicOrConstant(),
                  "two dimensions are multiplied");
    need(binary.getRHS().isSymbolicOrConstant(), "a divisor has a dimension");
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    need(!divisor || divisor.getValue() > 0, "a divisor is not positive");
  });
}
inline void isAffine(AffineMap map) {
  for (AffineExpr result : map.getResults())
    isAffine(result);
}

// Types and constants

inline void isRanked(ShapedType type) {
  SHAPETOOLS_NEED(type.hasRank(), type, " has no rank");
}

inline void areStaticSizes(Numbers sizes) {
  std::optional<int64_t> product = 1;
  for (int64_t size : sizes) {
    need(size >= 0, "a size is negative or dynamic");
    product = llvm::checkedMul(*product, std::max<int64_t>(size, 1));
    need(product, "the product of the sizes needs more than 64 bits");
  }
}

inline void arePositive(Numbers numbers) {
  for (int64_t number : numbers)
    SHAPETOOLS_NEED(number > 0, number, " is not positive");
}

inline void canLinearize(Numbers offsets, Numbers strides) {
  sameLength(offsets.size(), strides.size());
  std::optional<int64_t> sum = 0;
  for (auto [offset, stride] : llvm::zip(offsets, strides)) {
    sum = llvm::checkedMulAdd(offset, stride, *sum);
    need(sum, "the position needs more than 64 bits");
  }
}

inline void isCountable(ShapedType type) {
  SHAPETOOLS_NEED(type.hasStaticShape(), type, " has no static shape");
  areStaticSizes(type.getShape());
}

/// Its strides can be computed, if it has any.
inline void hasSoundLayout(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return;
  areStaticSizes(
      llvm::filter_to_vector(memref.getShape(), ShapedType::isStatic));
  if (isa<AffineMapAttr>(memref.getLayout())) {
    AffineMap map = memref.getLayout().getAffineMap();
    need(map.getNumResults() || map.isIdentity(), "the layout has no result");
    isAffine(map);
  }
}

inline void isStrided(MemRefType type) {
  hasSoundLayout(type);
  SHAPETOOLS_NEED(type.isStrided(), type, " has no strides");
}

inline void isDynamicDim(ShapedType type, int64_t dim) {
  isRanked(type), inRange(dim, type.getRank());
  need(type.isDynamicDim(dim), "that size is static");
}

inline void canHold(ShapedType type, Type element) {
  bool isValid = isa<VectorType>(type) ? VectorType::isValidElementType(element)
                 : isa<TensorType>(type)
                     ? TensorType::isValidElementType(element)
                     : BaseMemRefType::isValidElementType(element);
  SHAPETOOLS_NEED(isValid, type, " cannot hold ", element);
}

inline void isShape(Numbers shape) {
  for (int64_t size : shape)
    SHAPETOOLS_NEED(size >= 0 || ShapedType::isDynamic(size), size,
                    " is no size");
}

inline void canHaveShape(ShapedType type, Numbers shape) {
  isa<VectorType>(type) ? arePositive(shape) : isShape(shape);
  auto memref = dyn_cast<MemRefType>(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (memref || (tensor && tensor.getEncoding()) || isa<VectorType>(type))
    sameLength(shape.size(), type.getRank());
}

inline void hasConstant(Type type, int64_t number) {
  if (isa<VectorType, RankedTensorType>(type))
    isCountable(cast<ShapedType>(type));
  Type element = getElementTypeOrSelf(type);
  need(!element.isInteger(0), "the type has no bits");
  need(!isa<ShapedType>(element), "the elements are no scalars");
  if (auto floatType = dyn_cast<FloatType>(element))
    need(number || APFloat::semanticsHasZero(floatType.getFloatSemantics()),
         "the type has no zero");
  need(!number || !element.isSignedInteger(1), "the type has no 1");
}

template <typename Number> void canSplat(const Number &number, Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    isCountable(shaped), need(!isa<BaseMemRefType>(type), "it is a memref");
  need(!type.isIndex(), "upstream takes no scalar index; call arith.constant");
  fits(number, getElementTypeOrSelf(type));
}

template <typename Element> void holds(ElementsAttr attr) {
  Type type = attr.getElementType();
  bool isIt = std::is_same_v<Element, APInt>     ? type.isIntOrIndex()
              : std::is_same_v<Element, APFloat> ? isa<FloatType>(type)
                                                 : true;
  SHAPETOOLS_NEED(isIt, "the elements are of type ", type);
}

template <typename Element> void isSplatOf(DenseElementsAttr attr) {
  holds<Element>(attr), need(attr.isSplat(), "the attribute is no splat");
}

template <typename Element> void hasElementsOf(DenseElementsAttr attr) {
  holds<Element>(attr), isCountable(attr.getType());
  need(!attr.isSplat() || attr.getNumElements() <= 1 << 16,
       "the splat has more than 65,536 elements; call get_splat_value");
}

template <typename Elements> void fillUp(Elements &&elements, ShapedType type) {
  isCountable(type), need(!isa<BaseMemRefType>(type), "it is a memref");
  need(!type.getElementType().isInteger(0), "the type has no bits");
  need(type.getElementType().isIntOrIndexOrFloat(),
       "the elements are no integers or floats");
  if (elements.size() != 1)
    sameLength(elements.size(), type.getNumElements());
  for (const auto &element : elements)
    fits(element, type.getElementType());
}

inline void canResize(DenseElementsAttr attr, ShapedType type,
                      bool needsSplat = true) {
  isCountable(type), need(!isa<BaseMemRefType>(type), "it is a memref");
  need(attr.getElementType() == type.getElementType(),
       "the element types differ");
  need(!isa<DenseStringElementsAttr>(attr), "the elements are strings");
  need(!needsSplat || attr.isSplat(), "the attribute is no splat");
}

inline void canReshape(DenseElementsAttr attr, ShapedType type) {
  canResize(attr, type, /*needsSplat=*/false), isCountable(attr.getType());
  sameLength(attr.getNumElements(), type.getNumElements());
}

inline void hasIntegers(ArrayAttr array) {
  for (Attribute element : array) {
    auto integer = dyn_cast<IntegerAttr>(element);
    SHAPETOOLS_NEED(integer && integer.getValue().getBitWidth() &&
                        integer.getValue().isSignedIntN(64),
                    element, " is no integer of up to 64 bits");
  }
}

// Folding

inline void areFoldable(ArrayRef<Attribute> operands, size_t count) {
  sameLength(operands.size(), count);
  for (Attribute operand : operands) {
    auto elements = dyn_cast_if_present<ElementsAttr>(operand);
    need(!elements || isa<DenseElementsAttr>(operand) ||
             elements.getNumElements() <= 1 << 24,
         "the constant is too large");
  }
}

/// Only of dense elements that are no splat do the folders look at the type.
template <typename Kind> void areOfKind(ArrayRef<Attribute> operands) {
  for (Attribute operand : operands)
    if (auto elements = dyn_cast_if_present<ElementsAttr>(operand))
      if (!isa<DenseElementsAttr>(operand) || elements.isSplat())
        holds<typename Kind::ValueType>(elements);
}

template <typename Target>
void canCastTo(ArrayRef<Attribute> operands, Type type) {
  areFoldable(operands, 1);
  Type element = getElementTypeOrSelf(type);
  SHAPETOOLS_NEED((std::is_same_v<Target, FloatAttr>) ? isa<FloatType>(element)
                                                      : element.isIntOrIndex(),
                  "the target class has no attribute of type ", element);
  auto elements = dyn_cast_if_present<ElementsAttr>(operands[0]);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!elements)
    return need(!shaped ||
                    !isa_and_present<IntegerAttr, FloatAttr>(operands[0]),
                "a scalar is cast to a shaped type");
  need(shaped && !isa<BaseMemRefType>(type), "the type is no tensor or vector");
  if (!elements.isSplat())
    isCountable(shaped),
        sameLength(shaped.getNumElements(), elements.getNumElements());
  need(!shaped.hasStaticShape() || !shaped.getElementType().isInteger(0),
       "the type has no bits");
}

inline void canFoldReshape(ShapedType type, ArrayRef<Attribute> operands) {
  sameLength(operands.size(), 1);
  if (auto elements = dyn_cast_if_present<DenseElementsAttr>(operands[0]))
    canReshape(elements, type);
}

/// `calculate`, with a check that it returns a number like its argument.
template <typename Calculate> auto keepingFormat(Calculate &&calculate) {
  return [&](const auto &first, const auto &...rest) {
    auto result = calculate(first, rest...);
    if (std::optional<std::decay_t<decltype(first)>> number = result)
      areAlike(*number, first);
    return result;
  };
}

/// `calculate`, with a check that it returns an element of `type`.
template <typename Calculate> auto fitting(Calculate &&calculate, Type type) {
  return [&calculate, type](const auto &number, bool &status) {
    auto result = calculate(number, status);
    fits(result, getElementTypeOrSelf(type));
    return result;
  };
}

// Indices

inline void isNarrow(OpFoldResult index) {
  auto constant = getConstantAPIntValue(index);
  need(!constant ||
           (constant->first.getBitWidth() && constant->first.isSignedIntN(64)),
       "the constant does not fit in 64 bits");
}

inline void isIndex(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    SHAPETOOLS_NEED(value.getType().isIndex(), "expected an index, but got ",
                    value.getType());
  Attribute constant = dyn_cast<Attribute>(index);
  if (auto value = dyn_cast<Value>(index))
    need(!matchPattern(value, m_Constant(&constant)) ||
             isa<IntegerAttr>(constant),
         "the index is poison");
  else
    need(ShapedType::isStatic(cast<IntegerAttr>(constant).getInt()),
         "a dynamic index must be a value");
}

template <typename Range> void areIndices(Range &&indices) {
  for (OpFoldResult index : indices)
    isIndex(index);
}

inline void areNarrow(Indices indices) { llvm::for_each(indices, isNarrow); }

inline void areSizes(Indices sizes) {
  areIndices(sizes), isShape(decomposeMixedValues(sizes).first);
}

inline void areMixed(Numbers numbers, ValueRange values) {
  sameLength(values.size(), llvm::count_if(numbers, ShapedType::isDynamic));
}

template <typename Kind> void isOf(Value value) {
  SHAPETOOLS_NEED(isa<Kind>(value.getType()), "expected a ",
                  llvm::getTypeName<Kind>().rsplit(':').second, ", but got ",
                  value.getType());
}

template <typename Kind> void isDimOf(Value value, int64_t dim) {
  isOf<Kind>(value), inRange(dim, cast<Kind>(value.getType()).getRank());
}

inline void isSlice(size_t rank, Indices offsets, Indices sizes,
                    Indices strides) {
  for (Indices indices : {offsets, sizes, strides})
    sameLength(indices.size(), rank), areIndices(indices);
}

inline void isSliceOf(Value tensor, Indices offsets, Indices sizes,
                      Indices strides) {
  isOf<RankedTensorType>(tensor), areSizes(sizes);
  isSlice(cast<ShapedType>(tensor.getType()).getRank(), offsets, sizes,
          strides);
}

inline void isSubView(MemRefType type, Indices offsets, Indices sizes,
                      Indices strides) {
  isStrided(type);
  isSlice(type.getRank(), offsets, sizes, strides), areSizes(sizes);
  for (int64_t number : decomposeMixedValues(offsets).first)
    need(number >= 0 || ShapedType::isDynamic(number), "an offset is negative");
}

inline void dropsUnitDims(Indices sizes, Numbers shape) {
  need(computeRankReductionMask(decomposeMixedValues(sizes).first, shape),
       "the shape is not the sizes less some of 1");
}

inline void isPadding(RankedTensorType type, Numbers low, Numbers high) {
  sameLength(low.size(), type.getRank());
  sameLength(high.size(), type.getRank());
  for (auto [size, before, after] : llvm::zip(type.getShape(), low, high)) {
    if (ShapedType::isDynamicShape({size, before, after}))
      continue;
    std::optional<int64_t> sum = llvm::checkedAdd(size, before);
    sum = sum ? llvm::checkedAdd(*sum, after) : sum;
    need(sum && *sum >= 0, "a padded size is negative or too large");
  }
}

inline void canPad(Value source, Indices low, Indices high) {
  isOf<RankedTensorType>(source), areIndices(low), areIndices(high);
  isPadding(cast<RankedTensorType>(source.getType()),
            decomposeMixedValues(low).first, decomposeMixedValues(high).first);
}

inline void canConcatenate(int64_t dim, TypeRange types) {
  need(!types.empty(), "there is nothing to concatenate");
  std::optional<int64_t> sum = 0;
  for (Type type : types) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    SHAPETOOLS_NEED(tensor, type, " is no ranked tensor");
    inRange(dim, tensor.getRank());
    sum = llvm::checkedAdd(*sum, std::max<int64_t>(tensor.getDimSize(dim), 0));
    need(sum, "the sum of the sizes needs more than 64 bits");
    for (Type other : types) {
      SmallVector<int64_t> shape(tensor.getShape());
      shape[dim] = ShapedType::kDynamic;
      need(succeeded(verifyCompatibleShape(tensor.clone(shape), other)),
           "the shapes differ in another dimension");
    }
  }
}

inline void isPositionIn(Value vector, Indices position) {
  isOf<VectorType>(vector), areIndices(position);
  inRange(position.size(), cast<VectorType>(vector.getType()).getRank() + 1);
}

inline void permutes(Numbers permutation, size_t count) {
  sameLength(permutation.size(), count);
  need(isPermutationVector(permutation), "it is no permutation");
}

inline void areBelow(Numbers positions, int64_t count) {
  for (int64_t position : positions)
    inRange(position, count);
}

inline void areAscendingBelow(Numbers positions, int64_t count) {
  for (int64_t position : llvm::reverse(positions))
    inRange(position, count), count = position;
}

/// Gives the number of dimensions.
inline int64_t areGroups(ArrayRef<ReassociationIndices> groups) {
  int64_t next = 0;
  for (Numbers group : groups) {
    need(!group.empty(), "a group is empty");
    for (int64_t dim : group)
      need(dim == next++, "the groups do not count up from 0");
  }
  return next;
}

inline void canCollapse(ShapedType type,
                        ArrayRef<ReassociationIndices> groups) {
  if (int64_t rank = areGroups(groups))
    sameLength(rank, type.getRank());
  areStaticSizes(llvm::filter_to_vector(type.getShape(), ShapedType::isStatic));
  hasSoundLayout(type);
}

template <typename Kind>
void canExpand(Kind type, Value source, ArrayRef<ReassociationIndices> groups,
               Indices sizes) {
  isOf<Kind>(source), hasSoundLayout(source.getType());
  canCollapse(type, groups), areSizes(sizes);
}

// Affine maps

inline void hasOneResult(AffineMap map) { sameLength(map.getNumResults(), 1); }
inline void hasOneResult(AffineExpr) {}

inline void isInAffineScope(Value value) {
  Region *region = value.getParentRegion();
  need(region && region->getParentOp() &&
           region->getParentOp()->getParentWithTrait<OpTrait::AffineScope>(),
       "the value is in no function");
}

template <typename Range> void areAffineOperands(Range &&operands) {
  areIndices(operands);
  for (OpFoldResult operand : operands)
    if (auto value = dyn_cast<Value>(operand))
      isInAffineScope(value);
}

/// Upstream turns a symbol with such an operand into a dimension.
inline bool isOnlyDim(OpFoldResult operand) {
  auto value = dyn_cast<Value>(operand);
  return value && affine::isValidDim(value) && !affine::isValidSymbol(value);
}

template <typename Range> void canApply(AffineMap map, Range &&operands) {
  isAffine(map), need(map.getNumResults(), "the map has no result");
  sameLength(operands.size(), map.getNumInputs()), areAffineOperands(operands);
  SmallVector<AffineExpr> symbols;
  for (unsigned at = map.getNumDims(); at < map.getNumInputs(); ++at)
    symbols.push_back(isOnlyDim(operands[at])
                          ? getAffineDimExpr(at, map.getContext())
                          : getAffineSymbolExpr(at, map.getContext()));
  for (AffineExpr result : map.getResults())
    isAffine(result.replaceSymbols(symbols));
}
template <typename Range> void canApply(AffineExpr expr, Range &&operands) {
  ArrayRef<AffineExpr> results = expr;
  canApply(AffineMap::inferFromExprList(results, expr.getContext()).front(),
           operands);
}

/// Each of `indices` is multiplied by the stride of a dimension that is kept.
template <typename Range>
void canResolve(Indices offsets, Indices strides,
                const llvm::SmallBitVector &dropped, Range &&indices) {
  isSlice(dropped.size(), offsets, offsets, strides);
  sameLength(indices.size(), dropped.size() - dropped.count());
  areAffineOperands(offsets), areAffineOperands(strides);
  areAffineOperands(indices);
  for (size_t dim = 0, next = 0; dim < dropped.size(); ++dim)
    need(dropped[dim] || !isOnlyDim(indices[next++]) ||
             !isOnlyDim(strides[dim]),
         "two dimensions are multiplied");
}

template <typename Outer, typename Inner>
void canMerge(Outer outer, Inner inner, const llvm::SmallBitVector &dropped) {
  for (auto indices : {inner.getMixedOffsets(), inner.getMixedStrides()})
    canResolve(outer.getMixedOffsets(), outer.getMixedStrides(), dropped,
               indices);
}

inline void canEvaluate(AffineMap map, Numbers numbers) {
  need(!map.getNumSymbols(), "the map has symbols");
  sameLength(numbers.size(), map.getNumDims());
  SmallVector<AffineExpr> dims =
      getAffineConstantExprs(numbers, map.getContext());
  for (AffineExpr result : map.getResults())
    need(isa<AffineConstantExpr>(result.replaceDims(dims)),
         "a result overflows, or divides by 0");
}

inline void hasInputs(ArrayRef<AffineExpr> results, int64_t dimCount,
                      int64_t symbolCount) {
  inRange(dimCount, 1 << 24), inRange(symbolCount, 1 << 24);
  for (AffineExpr result : results)
    result.walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        inRange(dim.getPosition(), dimCount);
      if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        inRange(symbol.getPosition(), symbolCount);
    });
}

inline void canReplaceInputs(AffineMap map, ArrayRef<AffineExpr> dims,
                             ArrayRef<AffineExpr> symbols, int64_t dimCount,
                             int64_t symbolCount) {
  for (AffineExpr result : map.getResults())
    hasInputs(result.replaceDimsAndSymbols(dims, symbols), dimCount,
              symbolCount);
}

inline void canReplace(AffineMap map, AffineExpr from, AffineExpr to,
                       int64_t dimCount, int64_t symbolCount) {
  for (AffineExpr result : map.getResults())
    hasInputs(result.replace(from, to), dimCount, symbolCount);
}

// Ops and blocks

inline void owns(Operation *op, OpOperand *operand) {
  need(operand->getOwner() == op, "the operand is of another op");
}

inline void hasTerminator(Block *block) {
  need(block->mightHaveTerminator(), "the block has no terminator");
}

/// Upstream miscounts an input that comes after the inits, unless those are
/// the first operands.
template <typename Op> void canFindInput(Op op, int64_t position) {
  inRange(position, op.getNumDpsInputs());
  OperandRange inits = op.getDpsInits();
  int64_t first = inits.empty() ? 0 : inits.getBeginOperandIndex();
  need(!first || position < first,
       "that input comes after the inits; call get_dps_input_operands");
}

inline void hasRegion(Operation *op, unsigned region) {
  need(region < op->getNumRegions(), "the op lacks a region");
}

inline void hasBlock(Operation *op, unsigned region) {
  hasRegion(op, region);
  need(op->getRegion(region).hasOneBlock(),
       "the region does not have exactly one block");
}

inline void hasArguments(Operation *op, unsigned count) {
  hasBlock(op, 0);
  need(op->getRegion(0).getNumArguments() >= count, "the body lacks arguments");
}

template <typename Terminator> void endsIn(Operation *op, unsigned region) {
  hasBlock(op, region);
  Block &block = op->getRegion(region).front();
  SHAPETOOLS_NEED(!block.empty() && isa<Terminator>(block.back()),
                  "the block does not end in ", Terminator::getOperationName());
}

} // namespace shapetools::checks
