#include "compat/pass_manager.h"

#include "mlir/Pass/PassManager.h"

#include <unwind.h>

namespace shapetools {

static thread_local int suspendedManagers = 0;

bool mayReconfigureContexts() {
  struct Search {
    _Unwind_Ptr function;
    int frames;
  } search{};
  auto run = &PassManager::run;
  memcpy(&search.function, &run, sizeof search.function);
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *data) {
        auto *search = static_cast<Search *>(data);
        search->frames += _Unwind_GetRegionStart(frame) == search->function;
        return _URC_NO_REASON;
      },
      &search);
  return search.frames <= suspendedManagers;
}

PassManagerSuspended::PassManagerSuspended(MLIRContext *context)
    : context(context) {
  context->exitMultiThreadedExecution();
  ++suspendedManagers;
}

PassManagerSuspended::~PassManagerSuspended() {
  --suspendedManagers;
  context->enterMultiThreadedExecution();
}

} // namespace shapetools
