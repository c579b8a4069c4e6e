#include "compat/actions.h"

#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/StringExtras.h"

namespace shapetools {

bool appliesPattern(const tracing::Action &action) {
  return action.getTag() == ApplyPatternAction::tag;
}

// The classes of these two are private to their drivers.
bool isGreedyIteration(const tracing::Action &action) {
  return action.getTag() == "GreedyPatternRewriteIteration";
}

bool isConversion(const tracing::Action &action) {
  return action.getTag() == "apply-conversion";
}

Operation *opOfAction(const tracing::Action &action) {
  IRUnit unit = action.getContextIRUnits()[0];
  if (auto *region = dyn_cast<Region *>(unit))
    return region->getParentOp();
  return cast<Operation *>(unit);
}

SmallString<256> debugNameOfPattern(const tracing::Action &action) {
  SmallString<256> text;
  llvm::raw_svector_ostream stream(text);
  action.print(stream);
  return text.str().split("pattern: ").second;
}

std::string classOfPattern(StringRef debugName) {
  std::string name;
  int depth = 0;
  for (char c : debugName) {
    if (c == '<' || c == '(' || c == '{')
      ++depth;
    else if (c == '>' || c == ')' || c == '}')
      --depth;
    else if (depth == 0 && c == ':')
      name.clear();
    else if (depth == 0 && (llvm::isAlnum(c) || c == '_'))
      name += c;
  }
  return name == "FnPattern" ? "" : name;
}

} // namespace shapetools
