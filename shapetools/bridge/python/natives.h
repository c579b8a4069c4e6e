// The Python functions behind the natives of a PDL pattern.
#pragma once

#include "python/rule_call.h"

#include "pdl/pdl.h"

namespace shapetools {

/// From what `PdlRule.pdl` gives.
std::optional<PdlSource> pdlSourceOf(nb::handle pdl);
NativeCalls nativeCallsOf(nb::handle pdl, nb::handle rewriter, Edits &edits);

} // namespace shapetools
