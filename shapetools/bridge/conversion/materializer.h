// Resolves the casts that the driver leaves. Its own loop for this runs in the
// order of a hash table, and asserts on a value of the wrong type.
#pragma once

#include "conversion/state.h"

namespace shapetools {

/// Replaces each pending cast with what a materialization builds, or fails.
void resolveCasts(ConversionState &state);

} // namespace shapetools
