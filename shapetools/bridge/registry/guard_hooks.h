// Lets an `Enforcement` reach into the stock passes that run on a context.
#pragma once

#include "support/support.h"

namespace shapetools {

/// For the ops that are registered now.
void hookGuards(MLIRContext *context);

} // namespace shapetools
