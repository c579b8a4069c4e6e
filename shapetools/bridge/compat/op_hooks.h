// Changes what a registered op answers when MLIR asks for its traits, folds it
// or verifies it. MLIR 22 has no interface for that.
#pragma once

#include "mlir/IR/Operation.h"

namespace shapetools {
using namespace mlir;

struct OpHooks {
  virtual ~OpHooks() = default;
  /// It runs in place of the op's `own` folder.
  virtual LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                             SmallVectorImpl<OpFoldResult> &results,
                             function_ref<LogicalResult()> own) const = 0;
  /// If so, the others are not installed, and cost nothing.
  virtual bool onlyFolds() const { return false; }
  /// These are asked after the op's own implementation.
  virtual bool hasTrait(TypeID) const { return false; }
  virtual LogicalResult verify(Operation *) const { return success(); }
  virtual LogicalResult verifyRegions(Operation *) const { return success(); }
};

inline OperationName::Impl &implOf(OperationName op) {
  return *static_cast<OperationName::Impl *>(op.getAsOpaquePointer());
}

/// `hooks` must live for ever. False if the op has some already.
bool installHooks(RegisteredOperationName op, const OpHooks *hooks);

} // namespace shapetools
