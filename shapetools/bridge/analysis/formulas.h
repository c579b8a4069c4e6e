// What upstream's interfaces say of an extent or an index, with the IR left as
// it was: reifyResultShapes first, and then ValueBounds.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

struct Formula {
  /// "unknown", "constant" (`number`), "value", "extent" (axis `number` of
  /// `value`), "mod", or the name of the arith op that joins two `operands`.
  std::string kind = "unknown";
  int64_t number = 0;
  Value value;
  std::vector<Formula> operands;
};

/// One for each axis of a ranked result, or one for a result of type index.
std::vector<Formula> formulasOf(Value result);

} // namespace shapetools
