// Upstream's patterns for functions, calls and control flow, and what they
// lack.
#pragma once

#include "conversion/attempt.h"

namespace shapetools {

void populateStructural(const TypeConverter &types, RewritePatternSet &patterns,
                        ConversionTarget &target);

/// Operands and results, and the signature of a function.
bool hasLegalTypes(Operation *op, const TypeConverter &types);

/// Also the arguments of its regions, and its type attributes.
bool hasOnlyLegalTypes(Operation *op, const TypeConverter &types);

/// Runs one of those patterns, unless it would assert, and carries the
/// attributes along that it would drop or misplace.
bool applyStructural(const RewritePattern &pattern, Operation *op,
                     const TypeConverter &types, Attempt &attempt);

} // namespace shapetools
