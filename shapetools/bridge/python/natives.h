// The Python functions behind the natives of a PDL pattern.
#pragma once

#include "python/rule_call.h"

#include "pdl/pdl.h"

namespace shapetools {

/// From what `PdlRule.specification` gives.
std::optional<PdlSource> pdlSourceOf(nb::handle specification);
NativeCalls nativeCallsOf(nb::handle specification, nb::handle rewriter,
                          Edits &edits);

} // namespace shapetools
