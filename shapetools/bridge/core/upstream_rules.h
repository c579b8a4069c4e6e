// Upstream's canonicalizations, under names that no C++ compiler has a say in.
#pragma once

#include "support.h"

#include "mlir/IR/PatternMatch.h"

#include <vector>

namespace shapetools {

struct UpstreamName {
  /// From a debug name such as "{anonymous}::Fold<mlir::tensor::PadOp>".
  UpstreamName(StringRef debugName, std::optional<OperationName> root);

  /// "Fold" and "Fold<tensor.pad>".
  std::string base, qualified;
  bool isTemplate;
  const std::string &shown() const { return isTemplate ? qualified : base; }
};

/// What stock `canonicalize` would run in `context`.
RewritePatternSet canonicalizationsOf(MLIRContext *context);

/// The shown, base and qualified name of each canonicalization.
std::vector<std::tuple<std::string, std::string, std::string>>
listCanonicalizations(MLIRContext *context);

} // namespace shapetools
