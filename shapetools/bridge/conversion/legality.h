// Answers the driver's questions about legality: from the user's target, and
// after a failure in the way that makes the driver return.
#pragma once

#include "conversion/state.h"

namespace shapetools {

class Legality {
public:
  explicit Legality(ConversionState &state)
      : target(*state.context), driversTarget(*state.context), state(state) {}

  /// Adds the user's rules to `target`, and sets `driversTarget` up.
  void addRules();

  /// Whether an earlier pattern has replaced or erased `op`. Only in an
  /// attempt.
  bool wasReplaced(Operation *op);

  /// What the target says of an op that is not legal: "is marked illegal".
  std::string explain(Operation *op) const;

  /// What the user asked for.
  ConversionTarget target;
  /// It asks `isLegal` about every op.
  ConversionTarget driversTarget;

private:
  std::optional<bool> isLegal(Operation *op, bool mayBeRecursive = false);

  ConversionState &state;
  LegalityQueries queries;
};

} // namespace shapetools
