#include "support/unknown_ops.h"

namespace shapetools {

static thread_local SmallPtrSet<MLIRContext *, 2> tolerantContexts;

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
