// Cheap tests of an op, which spare most ops a call into Python.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

/// shapetools/upstream/prefilters.py says what each kind means.
struct Prefilter {
  enum Kind {
    All,
    Any,
    Not,
    BitWidth,
    ConstantOperand,
    DynamicResult,
    Encoding,
    OpaqueConstant,
    OperandCount,
    OverflowFlags,
    PoisonOperand,
    Producer,
    RepeatedOperand,
    NamedType,
    NestedOp,
    FittingExtents,
    PermutationMap
  };

  bool holdsFor(Operation *op) const;

  /// The default is a conjunction of nothing, and so always holds.
  Kind kind = All;
  std::vector<Prefilter> parts;
  /// Of ops or of types.
  std::vector<std::string> names;
  /// The one operand to look at.
  std::optional<unsigned> position;
  /// Both ends belong to it.
  std::optional<std::pair<int64_t, int64_t>> range;
};

/// What `--why` says of a rule whose prefilter does not hold.
inline constexpr const char *filteredOut = "its only_if does not hold";

} // namespace shapetools
