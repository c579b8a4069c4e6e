// What the drivers' tracing actions and a pattern's debug name tell. MLIR 22
// offers both only as text.
#pragma once

#include "mlir/IR/Action.h"

namespace shapetools {
using namespace mlir;

bool appliesPattern(const tracing::Action &action);
bool isGreedyIteration(const tracing::Action &action);
bool isConversion(const tracing::Action &action);

/// The root of a pattern, or the op whose region a greedy iteration rewrites.
Operation *opOfAction(const tracing::Action &action);

/// The debug name of the pattern that `action` applies.
SmallString<256> debugNameOfPattern(const tracing::Action &action);

/// "Fold" for "{anonymous}::Fold<mlir::tensor::PadOp>", however the compiler
/// spells that. It is empty for a pattern that is a plain function.
std::string classOfPattern(StringRef debugName);

} // namespace shapetools
