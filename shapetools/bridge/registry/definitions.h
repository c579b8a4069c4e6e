// What Python says of an op: its traits and its verifier. The op may come from
// IRDL, from a plugin, or from nowhere.
#pragma once

#include "support/support.h"

#include <functional>
#include <vector>

namespace shapetools {

/// How many operands, results or regions an op has.
struct Arity {
  int64_t least = 0;
  /// Negative if there is no limit.
  int64_t most = -1;
};

struct OpDefinition {
  std::string name;
  /// By their C++ names, and "NoMemoryEffect" and "AlwaysSpeculatable".
  std::vector<std::string> traits;
  Arity operands, results, regions;
  std::vector<std::string> requiredAttributes;
  /// Either may be empty. They give an error message, or none if all is well.
  using Verifier = std::function<std::optional<std::string>(Operation *)>;
  Verifier verify, verifyRegions;
};

/// The names that `OpDefinition::traits` may have.
std::vector<std::string> definableTraits();

/// For each context that loads `dialect` from `registry` from now on. If the
/// registry has no such dialect, it gets one. An op may be defined again.
void defineOps(DialectRegistry &registry, std::string dialect,
               std::vector<OpDefinition> ops);

/// Gives the ops of a loaded dialect what `defineOps` was told of them.
void applyDefinitions(Dialect *dialect);

} // namespace shapetools
