#include "upstream/canonicalizations.h"

#include "compat/actions.h"

namespace shapetools {

UpstreamName::UpstreamName(StringRef debugName,
                           std::optional<OperationName> root) {
  base = classOfPattern(debugName);
  isTemplate = base.empty() || debugName.contains('<');
  // Plain functions have no name of their own.
  if (base.empty())
    base = "canonicalize";
  qualified = root ? base + "<" + root->getStringRef().str() + ">" : base;
}

UpstreamName nameOfPattern(const tracing::Action &action) {
  return {debugNameOfPattern(action), opOfAction(action)->getName()};
}

RewritePatternSet canonicalizationsOf(MLIRContext *context) {
  RewritePatternSet patterns(context);
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName op : context->getRegisteredOperations())
    op.getCanonicalizationPatterns(patterns, context);
  return patterns;
}

std::vector<std::tuple<std::string, std::string, std::string>>
listCanonicalizations(MLIRContext *context) {
  std::vector<std::tuple<std::string, std::string, std::string>> names;
  RewritePatternSet patterns = canonicalizationsOf(context);
  for (auto &pattern : patterns.getNativePatterns()) {
    UpstreamName name(pattern->getDebugName(), pattern->getRootKind());
    names.emplace_back(name.shown(), name.base, name.qualified);
  }
  return names;
}

} // namespace shapetools
