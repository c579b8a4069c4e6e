// Keeps upstream's rules off the ops that they get wrong. Which those are is
// for Python to say: see shapetools/upstream.
#pragma once

#include "upstream/prefilter.h"

#include "mlir/IR/Action.h"
#include "llvm/ADT/StringMap.h"

#include <exception>

namespace shapetools {

struct Guard {
  Prefilter onlyIf;
  /// Whether the rule would go wrong on the op. It may throw.
  std::function<bool(Operation *)> objects;
  std::string reason;
};

using Guards = ArrayRef<Guard>;

/// The first of `guards` that objects to `op`, or null.
inline const Guard *objectionTo(Operation *op, Guards guards) {
  for (const Guard &guard : guards)
    if (guard.onlyIf.holdsFor(op) && guard.objects(op))
      return &guard;
  return nullptr;
}

/// The guards on the rules of one op.
struct OpGuards {
  /// `base` is an `UpstreamName::base`.
  Guards ofPattern(StringRef base) const {
    auto found = patterns.find(base);
    return found == patterns.end() ? Guards() : Guards(found->second);
  }
  std::vector<Guard> folder;
  llvm::StringMap<std::vector<Guard>> patterns;
};

/// Asks for the guards of an op when it first meets one, so that a run loads
/// only those of its own dialects. It belongs to no context.
class GuardTable {
public:
  explicit GuardTable(std::function<OpGuards(StringRef op)> load)
      : load(std::move(load)) {}
  /// It may throw.
  const OpGuards &on(OperationName op);

private:
  std::function<OpGuards(StringRef)> load;
  llvm::StringMap<OpGuards> loaded;
};

/// While it is `current`, guards hold in the stock passes that this thread runs
/// on a context that `hookGuards` has prepared.
class Enforcement {
public:
  Enforcement(GuardTable &table, std::function<void(std::exception_ptr)> fail)
      : table(table), fail(std::move(fail)) {}

  /// Runs an action of a stock pass, unless it applies a pattern that a guard
  /// objects to. Then it gives the reason.
  StringRef perform(function_ref<void()> act, const tracing::Action &action);

  /// Whether the folder of `op` may run. If `isSpeculative`, it would be given
  /// constants that are not the op's operands, which no guard can see.
  bool allowsFolding(Operation *op, bool isSpeculative);

  static inline thread_local Enforcement *current = nullptr;

private:
  StringRef objection(Operation *op,
                      function_ref<Guards(const OpGuards &)> select,
                      bool isSpeculative);

  GuardTable &table;
  /// Takes what a guard has thrown, which must not unwind through MLIR.
  std::function<void(std::exception_ptr)> fail;
  bool isConverting = false, hasFailed = false;
};

} // namespace shapetools
