// Two sets of upstream's patterns that no pass offers with a choice of where.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

/// Fuses an elementwise producer into the user of `operand` where `isWanted`.
void fuseElementwise(Operation *scope,
                     function_ref<bool(OpOperand *operand)> isWanted);

/// Replaces these math ops, and nothing else, with polynomials.
void approximateMath(std::vector<Operation *> ops);

} // namespace shapetools
