// Upstream's conversion patterns, by the name of the pass that runs them.
#pragma once

#include "support/support.h"

#include "mlir/IR/PatternMatch.h"

#include <set>
#include <vector>

namespace shapetools {

/// The set, and the shown, base and qualified name, of each pattern. The
/// structural ones are in no set.
std::vector<std::tuple<std::string, std::string, std::string, std::string>>
listConversions(MLIRContext *context);

/// The patterns with these qualified names. It loads the dialects they build.
RewritePatternSet conversionsNamed(MLIRContext *context,
                                   std::set<std::string> names);

} // namespace shapetools
