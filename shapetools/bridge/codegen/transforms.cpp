#include "codegen/transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace shapetools {

void fuseElementwise(Operation *scope,
                     function_ref<bool(OpOperand *)> isWanted) {
  RewriteScope rewriting(scope);
  RewritePatternSet patterns(scope->getContext());
  linalg::populateElementwiseOpsFusionPatterns(patterns, isWanted);
  GreedyRewriteConfig config;
  config.enableFolding(false).setUseTopDownTraversal();
  // Short of the fixed point, the IR is only less fused.
  (void)applyPatternsGreedily(scope, std::move(patterns), config);
}

void approximateMath(std::vector<Operation *> ops) {
  if (ops.empty())
    return;
  RewritePatternSet patterns(ops.front()->getContext());
  populateMathPolynomialApproximationPatterns(patterns,
                                              [](StringRef) { return true; });
  GreedyRewriteConfig config;
  config.enableFolding(false).enableConstantCSE(false).setStrictness(
      GreedyRewriteStrictness::ExistingOps);
  (void)applyOpPatternsGreedily(ops, std::move(patterns), config);
}

} // namespace shapetools
