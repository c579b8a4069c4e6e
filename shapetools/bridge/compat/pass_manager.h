// A context aborts if it is reconfigured while a pass manager runs on it, even
// with one thread, and has no way to ask whether one does.
#pragma once

#include "support/support.h"

namespace shapetools {

/// False while this thread is in a pass manager that has not been suspended.
bool mayReconfigureContexts();

/// Lets a single-threaded pass load dialects and run pipelines.
class PassManagerSuspended {
public:
  explicit PassManagerSuspended(MLIRContext *context);
  ~PassManagerSuspended();

private:
  MLIRContext *context;
};

/// Whether the user has allowed ops of unknown dialects.
bool allowsUnknownOps(MLIRContext *context);

/// The bindings abort when they build an op of an unknown dialect. So such ops
/// are tolerated while Python runs, and refused again before verifying. What
/// the user has allowed stays allowed. A null context does nothing.
class UnknownOps {
public:
  enum Policy { Tolerated, Refused };
  UnknownOps(MLIRContext *context, Policy policy);
  ~UnknownOps();

private:
  MLIRContext *toggled = nullptr;
};

} // namespace shapetools
