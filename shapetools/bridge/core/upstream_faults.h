// The ops on which an upstream pattern or folder aborts, builds invalid IR or
// gives a wrong value. docs/upstream-faults.md has an input for each.
#pragma once

#include "support.h"

namespace shapetools {

using FaultTest = bool (*)(Operation *);

/// The test for the rule called "Name<root.op>", or null if it has no fault.
FaultTest faultOf(StringRef rule);
/// The part of that which has nothing to do with the shape dialect.
FaultTest faultOutsideShapeOf(StringRef rule);

/// Whether the shape dialect would abort when asked for this constant.
bool breaksShapeMaterializer(Attribute value, Type type);

} // namespace shapetools
