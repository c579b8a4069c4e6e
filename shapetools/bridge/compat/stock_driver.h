// The greedy driver of stock `canonicalize` takes no listener of ours. So a
// dialect adds a canonicalization that never applies, but sees the rewriter.
#pragma once

#include "mlir/IR/PatternMatch.h"

namespace shapetools {
using namespace mlir;

/// Passes the driver's notifications on to `listener`, for one iteration.
class StockDriverTap {
public:
  explicit StockDriverTap(RewriterBase::Listener &listener);
  ~StockDriverTap();

  /// Whether that pattern is among the context's canonicalizations.
  static void offerPattern(MLIRContext *context, bool isOffered);
  static constexpr StringLiteral patternName = "shapetools_listen";

  /// Call it once that pattern has been tried on `op`. While a pattern runs, an
  /// MLIR with assertions has a temporary listener in place of the driver's.
  static void afterPattern(Operation *op);

private:
  struct Forwarder;
  struct Pattern;
  struct Dialect;

  static inline thread_local StockDriverTap *current = nullptr;
  StockDriverTap *const outer;
  RewriterBase::Listener &listener;
  PatternRewriter *rewriter = nullptr;
  std::unique_ptr<Forwarder> forwarder;
};

} // namespace shapetools
