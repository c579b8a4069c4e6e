// Which op runs before which. A `shape.assuming` always runs its region, once.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

/// Whether `first` has run to its end whenever `second` starts. False also if
/// there are too many blocks between them to tell.
bool hasRunBefore(Operation *first, Operation *second);

/// Whether `second`, or an op around it, follows `first` in some block, or
/// `second` is `first` or inside it.
bool isAtOrAfter(Operation *second, Operation *first);

/// The nearest ops called `name` around `op`, each with the number of its
/// region.
std::vector<std::pair<Operation *, int64_t>>
enclosing(Operation *op, std::string name, size_t limit);

/// The first op that `op` could go before, given that it needs these values and
/// passes no op with effects. Null if it would pass no work on data.
Operation *hoistingPoint(Operation *op, std::vector<Value> needed);

/// The first op after `op` in its block that has effects, or null.
Operation *nextWithEffects(Operation *op);

} // namespace shapetools
