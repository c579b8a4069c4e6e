// Rewrites a PDL pattern so that the interpreter cannot crash on it: wherever
// it would trust the pattern, it calls a native of the bridge's own.
#pragma once

#include "support/support.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

#include <vector>

namespace shapetools {

/// A call of a native. The pattern names it by its position among all of them.
struct NativeSite {
  enum Kind {
    Constraint,
    NegatedConstraint,
    Rewrite,
    /// Copies what was matched, which an edit might free, and converts it.
    Own,
    /// The result types for a new op, from its operands and then its
    /// attributes.
    Infer,
    /// The converted result types of the op that a new one replaces.
    TypesOfReplaced,
    /// Stops at a result that its op does not have.
    RequireResult,
  } kind;
  Location location;
  /// That of the user's native, or of the op whose types are inferred.
  std::string name;
  SmallVector<PDLValue::Kind, 1> results;
  ArrayAttr attributeNames;
};

struct PreparedPattern {
  OwningOpRef<ModuleOp> module;
  std::vector<NativeSite> sites;
  /// All that it matches is what the root was computed from.
  bool matchesOnlyProducers;
};

PreparedPattern preparePattern(StringRef text, MLIRContext *context,
                               bool converts);

} // namespace shapetools
