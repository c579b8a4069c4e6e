// Errors and descriptions that every part of the bridge needs.
#pragma once

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"

#include <stdexcept>
#include <string>

namespace shapetools {
using namespace mlir;

template <typename... Parts> std::string concat(const Parts &...parts) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  (stream << ... << parts);
  return text;
}

/// A user's mistake. It must be caught before it can unwind through MLIR.
struct UsageError : std::runtime_error {
  template <typename... Parts>
  explicit UsageError(const Parts &...parts)
      : runtime_error(concat(parts...)) {}
  /// Makes it this subclass, of those in errors.py.
  UsageError as(const char *subclass) && {
    pythonClass = subclass;
    return std::move(*this);
  }
  const char *pythonClass = "UsageError";
};

/// "file:line:column", as far as `location` knows it.
std::string placeOf(Location location);

/// "'dialect.op' at file:line:column".
std::string describe(Operation *op);

/// The op as one line of IR, without its regions.
std::string printBriefly(Operation *op);

/// "(f32, i1)".
std::string listOf(TypeRange types);

/// The first error that `check` emits if it fails, or else the empty string.
std::string errorFrom(MLIRContext *context, function_ref<LogicalResult()> check,
                      LocationAttr *where = nullptr);

/// Why `op` does not verify, or the empty string if it does.
std::string verifierError(Operation *op, bool recursively = true);

Operation *topLevelOf(Operation *op);

/// It changes whenever a rule, a driver or a pipeline may have changed any IR.
inline thread_local uint64_t rewriteEpoch = 0;

/// Says that a driver is at work on the IR around `scope`, while it lives.
class RewriteScope {
public:
  /// It is a UsageError if another is.
  explicit RewriteScope(Operation *scope);
  ~RewriteScope();
};
bool isBeingRewritten(Operation *op);

} // namespace shapetools
