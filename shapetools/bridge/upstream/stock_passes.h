// Sees each pattern that a stock pass tries, through the context's action
// handler, so that guards and the debugging aids reach into those passes.
#pragma once

#include "debug/observer.h"

namespace shapetools {

/// Our own greedy driver asks the guards and notifies the observer itself.
inline thread_local bool isInOwnDriver = false;

/// Told of each fold in a stock pass, on a context that `hookGuards` has seen.
inline thread_local std::function<void(Operation *)> *onStockFold = nullptr;

/// Shows `observer` the patterns that stock passes try; null ends that.
/// Its callbacks must not throw. Either way, an `Enforcement` sees them too.
void observeStockPasses(MLIRContext *context, std::optional<Observer> observer);

} // namespace shapetools
