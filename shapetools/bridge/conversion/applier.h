// Applies one rule of a conversion to an op: Python's, PDL or upstream's.
#pragma once

#include "conversion/attempt_log.h"

namespace shapetools {

class RuleApplier {
public:
  RuleApplier(ConversionState &state, Legality &legality, AttemptLog &log)
      : state(state), legality(legality), log(log) {}

  /// Makes a pattern of each rule, for the driver (patterns.cpp).
  void populate(RewritePatternSet &patterns, RewritePatternSet structural);

  /// Every attempt at a rule goes through here.
  LogicalResult attempt(size_t rule, Operation *op, PatternRewriter &rewriter,
                        bool recursive, function_ref<bool(Attempt &)> body);
  bool applyPython(const Conversion::Rule &rule, Operation *op,
                   ArrayRef<ValueRange> operands);
  bool applyPdl(const Conversion::Rule &rule, PdlPattern &pattern,
                Operation *op);
  bool applyUpstream(const RewritePattern &pattern, StringRef name,
                     bool isStructural, Operation *op, Attempt &attempt);
  /// Upstream's folder, if `python` is null.
  LogicalResult applyFolder(const Conversion::Rule *python, Operation *op,
                            PatternRewriter &rewriter);

private:
  template <typename Function>
  auto inTransaction(const Conversion::Rule &, Operation *, Function);
  bool fold(const Conversion::Rule *python, Operation *op, Attempt &attempt);
  bool mayBeLegalized(Operation *constant);
  std::optional<size_t> upstreamFolderOf(OperationName op);

  ConversionState &state;
  const Conversion &conversion = state.conversion;
  const ConversionCalls &calls = state.calls;
  Legality &legality;
  AttemptLog &log;
  DenseSet<OperationName> patternRoots;
  bool hasPatternForAnyOp = false;
  DenseMap<OperationName, std::optional<size_t>> upstreamFolders;
};

} // namespace shapetools
