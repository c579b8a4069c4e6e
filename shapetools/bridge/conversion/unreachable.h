// Blocks that nothing branches to, which upstream's driver skips.
#pragma once

#include "support/support.h"

namespace shapetools {

/// The scope, and the ops in its unreachable blocks.
SmallVector<Operation *> startingPoints(Operation *scope);

/// An unreachable block may use a value before it is defined. That stops
/// verifying once a pattern moves the use into a region, so the unreachable
/// blocks of such a region are erased rather than converted.
void eraseDisorderedDeadCode(Operation *scope);

} // namespace shapetools
