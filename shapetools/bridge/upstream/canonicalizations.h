// Upstream's canonicalizations, under names that no C++ compiler has a say in.
#pragma once

#include "support/support.h"

#include "mlir/IR/Action.h"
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

/// Of the pattern that an `ApplyPatternAction` applies.
UpstreamName nameOfPattern(const tracing::Action &action);

/// A `Wrapper(pattern, arguments..., root...)`, with the root of `pattern`.
template <typename Wrapper, typename... Arguments>
std::unique_ptr<RewritePattern>
wrapPattern(std::unique_ptr<RewritePattern> &pattern,
            Arguments &&...arguments) {
  auto make = [&](auto... root) {
    return std::make_unique<Wrapper>(pattern, arguments..., root...);
  };
  struct Tags : Pattern {
    using Pattern::MatchAnyOpTypeTag, Pattern::MatchInterfaceOpTypeTag,
        Pattern::MatchTraitOpTypeTag;
  };
  if (auto name = pattern->getRootKind())
    return make(name->getStringRef());
  if (auto interface = pattern->getRootInterfaceID())
    return make(typename Tags::MatchInterfaceOpTypeTag(), *interface);
  if (auto trait = pattern->getRootTraitID())
    return make(typename Tags::MatchTraitOpTypeTag(), *trait);
  return make(typename Tags::MatchAnyOpTypeTag());
}

/// What stock `canonicalize` would run in `context`.
RewritePatternSet canonicalizationsOf(MLIRContext *context);

/// The shown, base and qualified name of each canonicalization.
std::vector<std::tuple<std::string, std::string, std::string>>
listCanonicalizations(MLIRContext *context);

} // namespace shapetools
