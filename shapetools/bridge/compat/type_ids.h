// MLIR 22 cannot look a trait or an interface up by name. Their TypeIDs are
// registered under the C++ name, as the compiler that built MLIR spells it.
#pragma once

#include "mlir/IR/OperationSupport.h"

namespace shapetools {
using namespace mlir;

/// Of the class with this qualified name, such as an interface.
TypeID typeIDOfClass(const std::string &name);

/// Of the trait template with this qualified name.
TypeID typeIDOfTrait(const std::string &name, MLIRContext *context);

} // namespace shapetools
