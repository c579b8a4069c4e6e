// Listens to the greedy driver of a stock pass, which takes no listener of
// ours. A pattern that never applies gets at its rewriter.
#pragma once

#include "debug/snapshot.h"

#include "mlir/IR/PatternMatch.h"

namespace shapetools {

/// It lasts for one iteration of the driver.
class StockListener {
public:
  StockListener(Snapshot &snapshot, Operation *scope);
  ~StockListener();

  /// Whether that pattern is among the context's canonicalizations.
  static void offerPattern(MLIRContext *context, bool isOffered);
  /// Once that pattern has been tried on `op`. While it runs, an MLIR with
  /// assertions has a temporary listener in place of the driver's.
  static void afterPattern(Operation *op);
  static constexpr StringLiteral patternName = "shapetools_listen";

private:
  struct Forwarder;
  struct Pattern;
  struct Dialect;

  static inline thread_local StockListener *current = nullptr;
  StockListener *const outer;
  Snapshot &snapshot;
  PatternRewriter *rewriter = nullptr;
  std::unique_ptr<Forwarder> forwarder;
};

} // namespace shapetools
