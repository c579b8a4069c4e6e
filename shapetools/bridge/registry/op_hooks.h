// Changes what a registered op answers when MLIR asks for its traits, folds it
// or verifies it. MLIR 22 has no interface for that.
#pragma once

#include "../core/support.h"

namespace shapetools {

/// Each is asked after the op's own implementation.
struct OpHooks {
  virtual ~OpHooks() = default;
  virtual bool hasTrait(TypeID trait) const = 0;
  virtual LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                             SmallVectorImpl<OpFoldResult> &results) const = 0;
  virtual LogicalResult verify(Operation *op) const = 0;
  virtual LogicalResult verifyRegions(Operation *op) const = 0;
};

inline OperationName::Impl &implOf(OperationName op) {
  return *static_cast<OperationName::Impl *>(op.getAsOpaquePointer());
}

/// `hooks` must live for ever. False if the op has some already.
bool installHooks(RegisteredOperationName op, const OpHooks *hooks);

} // namespace shapetools
