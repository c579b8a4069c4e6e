#include "compat/dialects.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace shapetools {

bool hasLocalVerifiers(StringRef dialect) {
  static constexpr StringLiteral dialects[] = {"arith", "complex", "index",
                                               "math",  "shape",   "tensor"};
  return llvm::is_contained(dialects, dialect);
}

bool verifiesProducers(OperationName op) {
  return op.getDialectNamespace() == "affine";
}

bool materializerAborts(Dialect *dialect, Attribute value, Type type) {
  if (dialect->getNamespace() != "shape" || isa<ub::PoisonAttr>(value))
    return false;
  if (isa<shape::ShapeType>(type) || shape::isExtentTensorType(type)) {
    auto extents = dyn_cast<DenseIntElementsAttr>(value);
    return !extents || extents.getType().getRank() != 1;
  }
  return (isa<shape::SizeType>(type) && !isa<IntegerAttr>(value)) ||
         (isa<shape::WitnessType>(type) && !isa<BoolAttr>(value));
}

} // namespace shapetools
