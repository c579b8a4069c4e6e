// Folding that checks what a folder returns, where upstream's driver asserts.
#pragma once

#include "support/op_copy.h"
#include "upstream/guards.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectInterface.h"

namespace shapetools {

/// Makes the constants that a dialect's own `materializeConstant` does not.
struct ConstantMaterializer : DialectInterface::Base<ConstantMaterializer> {
  ConstantMaterializer(Dialect *dialect) : Base(dialect) {}
  virtual Operation *materialize(OpBuilder &, Attribute, Type,
                                 Location) const = 0;
};

struct Fold {
  enum Kind { Nothing, InPlace, Replace } kind = Nothing;
  SmallVector<Value, 1> values;
  /// Inserted before the folded op, and not yet announced to any driver.
  SmallVector<Operation *, 1> constants;
  /// Why the folder's answer was refused. The IR is then as it was.
  std::string problem;
  /// The guard that kept the folder from running.
  const Guard *objection = nullptr;
  /// Whether the `problem` is the type of a result.
  bool hasWrongType = false;
};

/// Turns a folder's `results` into values; none means a fold in place.
Fold checkFold(Operation *op, ArrayRef<OpFoldResult> results, OpCopy &before);

/// Runs the C++ folder of `op`, with those of its traits and its dialect.
Fold foldUpstream(Operation *op, Guards guards);

/// Whether a stock driver can replace `op` with what its folder has returned.
bool fitsResults(ArrayRef<OpFoldResult> results, Operation *op);

/// Moves the constant operands of a commutative op to the right.
Fold sortOperands(Operation *op);

/// "the <what> is <type>, but result <position> of '<op>' is ...".
std::string typeMismatch(StringRef what, Type type, OpResult result);

/// Folds `op` as the stock driver would, with no guard, and so may abort.
/// Whether that changed anything.
bool foldAsStock(Operation *op);

} // namespace shapetools
