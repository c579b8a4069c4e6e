#include "upstream/canonicalizations.h"

namespace shapetools {

UpstreamName::UpstreamName(StringRef debugName,
                           std::optional<OperationName> root) {
  int depth = 0;
  isTemplate = false;
  for (char c : debugName) {
    if (c == '<' || c == '(' || c == '{')
      ++depth;
    else if (c == '>' || c == ')' || c == '}')
      --depth;
    else if (depth == 0 && c == ':')
      base.clear();
    else if (depth == 0 && (llvm::isAlnum(c) || c == '_'))
      base += c;
    isTemplate |= c == '<';
  }
  // Plain functions have no name of their own.
  if (base.empty() || base == "FnPattern") {
    base = "canonicalize";
    isTemplate = true;
  }
  qualified = root ? base + "<" + root->getStringRef().str() + ">" : base;
}

UpstreamName nameOfPattern(const tracing::Action &action) {
  SmallString<256> text;
  llvm::raw_svector_ostream stream(text);
  action.print(stream); // The only way to the pattern's name.
  return {text.str().split("pattern: ").second,
          cast<Operation *>(action.getContextIRUnits()[0])->getName()};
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
