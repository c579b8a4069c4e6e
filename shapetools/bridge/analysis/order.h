// Which op runs before which. A `shape.assuming` always runs its region, once.
#pragma once

#include "../core/support.h"

#include <vector>

namespace shapetools {

/// Whether `first` has run to its end whenever `second` starts.
bool hasRunBefore(Operation *first, Operation *second);

/// Whether `second`, or an op around it, follows `first` in some block, or
/// `second` is `first` or inside it.
bool isAtOrAfter(Operation *second, Operation *first);

/// The ops called `name` around `op`, each with the number of its region.
std::vector<std::pair<Operation *, int64_t>> enclosing(Operation *op,
                                                       std::string name);

/// The first op that `op` could go before, given that it needs these values and
/// passes no op with effects. Null if it would pass no work on data.
Operation *hoistingPoint(Operation *op, std::vector<Value> needed);

} // namespace shapetools
