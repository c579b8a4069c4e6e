// The bindings abort when they build an op of an unknown dialect. So such ops
// are tolerated while Python runs, and refused again before verifying.
#pragma once

#include "support/support.h"

namespace shapetools {

/// Whether the user has allowed ops of unknown dialects.
bool allowsUnknownOps(MLIRContext *context);

/// Sets the policy while it lives. What the user has allowed stays allowed. A
/// null context does nothing.
class UnknownOps {
public:
  enum Policy { Tolerated, Refused };
  UnknownOps(MLIRContext *context, Policy policy);
  ~UnknownOps();

private:
  MLIRContext *toggled = nullptr;
};

} // namespace shapetools
