#include "compat/pass_manager.h"

#include "mlir/Pass/PassManager.h"

#include <unwind.h>

namespace shapetools {

static thread_local int suspendedManagers = 0;
static thread_local SmallPtrSet<MLIRContext *, 2> tolerantContexts;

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

bool allowsUnknownOps(MLIRContext *context) {
  return context->allowsUnregisteredDialects() &&
         !tolerantContexts.contains(context);
}

static void toggleTolerance(MLIRContext *context) {
  bool tolerate = !tolerantContexts.erase(context);
  if (tolerate)
    tolerantContexts.insert(context);
  context->allowUnregisteredDialects(tolerate);
}

UnknownOps::UnknownOps(MLIRContext *context, Policy policy) {
  if (context && (policy == Tolerated ? !context->allowsUnregisteredDialects()
                                      : tolerantContexts.contains(context)))
    toggleTolerance(toggled = context);
}

UnknownOps::~UnknownOps() {
  if (toggled)
    toggleTolerance(toggled);
}

} // namespace shapetools
