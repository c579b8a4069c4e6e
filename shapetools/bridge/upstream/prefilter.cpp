#include "upstream/prefilter.h"

#include "support/queries.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"

namespace shapetools {
namespace {

template <typename Test>
bool anyOperand(Operation *op, std::optional<unsigned> position, Test test) {
  if (position)
    return *position < op->getNumOperands() && test(op->getOperand(*position));
  return llvm::any_of(op->getOperands(), test);
}

template <typename Test>
bool anyType(Operation *op, std::optional<unsigned> position, Test test) {
  if (position)
    return anyOperand(op, position,
                      [&](Value operand) { return test(operand.getType()); });
  return llvm::any_of(op->getResultTypes(), test) ||
         llvm::any_of(op->getOperandTypes(), test);
}

std::optional<int64_t> integerIn(Attribute constant) {
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  auto integer = dyn_cast<IntegerAttr>(constant);
  if (!integer)
    return std::nullopt;
  APInt bits = integer.getValue();
  if (bits.getBitWidth() > 1 && !integer.getType().isUnsignedInteger())
    return bits.trySExtValue();
  return bits.zext(bits.getBitWidth() + 1).trySExtValue();
}

bool isOpaque(Attribute constant) {
  if (isa<DenseElementsAttr>(constant))
    return isHugeSplat(constant);
  return !isa<IntegerAttr, FloatAttr, ArrayAttr>(constant);
}

bool repeatsAnOperand(Operation *op) {
  SmallPtrSet<Value, 8> seen;
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return !seen.insert(operand).second;
  });
}

SmallVector<AffineMap> indexingMapsOf(Operation *op) {
  auto indexed = dyn_cast<IndexingMapOpInterface>(op);
  return indexed ? indexed.getIndexingMapsArray() : SmallVector<AffineMap>();
}

bool extentsFit(Operation *op) {
  SmallVector<AffineMap> maps = indexingMapsOf(op);
  llvm::SmallDenseMap<AffineExpr, int64_t, 8> lengths;
  auto fits = [&](AffineExpr index, int64_t size) {
    bool isDynamic = ShapedType::isDynamic(size);
    if (auto constant = dyn_cast<AffineConstantExpr>(index))
      return constant.getValue() >= 0 &&
             (isDynamic || constant.getValue() < size);
    return isa<AffineDimExpr>(index) &&
           (isDynamic ||
            lengths.try_emplace(index, size).first->second == size);
  };
  for (auto [map, type] : llvm::zip(maps, op->getOperandTypes()))
    if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
      for (auto [index, size] : llvm::zip(map.getResults(), shaped.getShape()))
        if (!fits(index, size))
          return false;
  return !maps.empty();
}

} // namespace

bool Prefilter::holdsFor(Operation *op) const {
  auto holds = [&](const Prefilter &part) { return part.holdsFor(op); };
  auto inRange = [&](std::optional<int64_t> number) {
    return number && range->first <= *number && *number <= range->second;
  };
  auto anyConstant = [&](auto test) {
    return anyOperand(op, position, [&](Value operand) {
      Attribute constant = constantOf(operand);
      return constant && test(constant);
    });
  };
  auto isNamed = [&](StringRef name) {
    return llvm::is_contained(names, name);
  };
  switch (kind) {
  case All:
    return llvm::all_of(parts, holds);
  case Any:
    return llvm::any_of(parts, holds);
  case Not:
    return llvm::none_of(parts, holds);
  case BitWidth:
    return anyType(op, position, [&](Type type) {
      auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
      return integer && inRange(integer.getWidth());
    });
  case ConstantOperand:
    return anyConstant(
        [&](Attribute value) { return !range || inRange(integerIn(value)); });
  case DynamicResult:
    return llvm::any_of(op->getResultTypes(), [](Type type) {
      auto shaped = dyn_cast<ShapedType>(type);
      return shaped && !shaped.hasStaticShape();
    });
  case Encoding:
    return anyType(op, position, [](Type type) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      return tensor && tensor.getEncoding();
    });
  case OpaqueConstant:
    return anyConstant(isOpaque);
  case OperandCount:
    return inRange(op->getNumOperands());
  case OverflowFlags: {
    auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
    auto flags = flagged ? flagged.getOverflowAttr() : nullptr;
    return flags && flags.getValue() != arith::IntegerOverflowFlags::none;
  }
  case PoisonOperand:
    return anyConstant(
        [](Attribute value) { return isa<ub::PoisonAttr>(value); });
  case Producer:
    return anyOperand(op, position, [&](Value operand) {
      Operation *producer = operand.getDefiningOp();
      return producer && isNamed(producer->getName().getStringRef()) &&
             llvm::all_of(parts, [&](const Prefilter &part) {
               return part.holdsFor(producer);
             });
    });
  case RepeatedOperand:
    return repeatsAnOperand(op);
  case NamedType:
    return anyType(op, position, [&](Type type) {
      return isNamed(type.getAbstractType().getName()) ||
             isNamed(getElementTypeOrSelf(type).getAbstractType().getName());
    });
  case NestedOp:
    return llvm::any_of(op->getRegions(), [&](Region &region) {
      return llvm::any_of(region.getOps(), [&](Operation &inner) {
        return isNamed(inner.getName().getStringRef());
      });
    });
  case FittingExtents:
    return extentsFit(op);
  case PermutationMap:
    return llvm::any_of(indexingMapsOf(op),
                        [](AffineMap map) { return map.isPermutation(); });
  }
  llvm_unreachable("there is no other kind");
}

} // namespace shapetools
