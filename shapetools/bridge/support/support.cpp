#include "support/support.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/InterleavedRange.h"

namespace shapetools {

std::string placeOf(Location location) {
  auto file = location->findInstanceOf<FileLineColLoc>();
  if (!file)
    return "<unknown>";
  return concat(file.getFilename().getValue(), ":", file.getLine(), ":",
                file.getColumn());
}

std::string describe(Operation *op) {
  return concat("'", op->getName(), "' at ", placeOf(op->getLoc()));
}

std::string printBriefly(Operation *op) {
  auto flags = OpPrintingFlags().useLocalScope().skipRegions();
  return concat(OpWithFlags(op, flags.elideLargeElementsAttrs()));
}

std::string listOf(TypeRange types) {
  return concat("(", llvm::interleaved(types), ")");
}

std::string errorFrom(MLIRContext *context, function_ref<LogicalResult()> check,
                      LocationAttr *where) {
  std::string error;
  ScopedDiagnosticHandler capture(context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    if (error.empty() && where)
      *where = diagnostic.getLocation();
    if (error.empty())
      error = diagnostic.str();
    return success();
  });
  if (succeeded(check()))
    return {};
  return error.empty() ? "no reason was given" : error;
}

std::string verifierError(Operation *op, bool recursively) {
  return errorFrom(op->getContext(), [&] { return verify(op, recursively); });
}

Operation *topLevelOf(Operation *op) {
  while (Operation *parent = op->getParentOp())
    op = parent;
  return op;
}

static thread_local SmallVector<Operation *, 2> rewrittenScopes;
/// Those of all threads. The GIL protects it.
static SmallVector<Operation *, 2> busyScopes;

RewriteScope::RewriteScope(Operation *scope) {
  if (isBeingRewritten(scope))
    throw UsageError(
        "a pattern cannot start a driver on the IR that it rewrites");
  for (Operation *busy : busyScopes)
    if (topLevelOf(busy) == topLevelOf(scope))
      throw UsageError("another thread is rewriting this IR");
  busyScopes.push_back(scope);
  rewrittenScopes.push_back(scope);
  ++rewriteEpoch;
}

RewriteScope::~RewriteScope() {
  llvm::erase(busyScopes, rewrittenScopes.pop_back_val());
  ++rewriteEpoch;
}

bool isBeingRewritten(Operation *op) {
  return llvm::any_of(rewrittenScopes, [&](Operation *scope) {
    return topLevelOf(scope) == topLevelOf(op);
  });
}

} // namespace shapetools
