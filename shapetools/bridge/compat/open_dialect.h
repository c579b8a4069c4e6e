// A dialect that has no code of its own. Its ops are read and printed exactly
// like unregistered ones, but can have traits and interfaces.
#pragma once

#include "mlir/IR/Operation.h"

namespace shapetools {
using namespace mlir;

/// Any op, attribute or type may have the dialect's prefix. `opNames` is asked
/// for those to register whenever a context loads it.
void insertOpenDialect(DialectRegistry &registry, std::string name,
                       std::function<std::vector<std::string>()> opNames);

} // namespace shapetools
