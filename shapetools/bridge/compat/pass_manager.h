// A context aborts if it is reconfigured while a pass manager runs on it, even
// with one thread, and has no way to ask whether one does. So the C++ stack is
// searched for `PassManager::run`.
#pragma once

#include "mlir/IR/MLIRContext.h"

namespace shapetools {
using namespace mlir;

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

} // namespace shapetools
