// Both rewrites in plain C++, as an mlir-opt pass plugin.
//
//   SITE=$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
//   OUT=$(mktemp -d)
//   g++ -std=c++17 -O2 -fPIC -shared -fno-rtti -isystem $SITE/mlir/include
//       -isystem $SITE/llvm/include rewrite_plugin.cpp -o $OUT/plugin.so
//   python rewrite_workloads.py chain 100000 |
//       $SITE/mlir/bin/mlir-opt --mlir-disable-threading -o /dev/null
//       --load-pass-plugin=$OUT/plugin.so -p 'builtin.module(peer-rewrite)'
//
// Join the indented lines. No -DNDEBUG: the wheels have assertions on.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <chrono>
#include <cstdio>

using namespace mlir;

namespace {

LogicalResult addToSub(arith::AddIOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::SubIOp>(op, op.getLhs(), op.getRhs());
  return success();
}

LogicalResult shapeOfReshape(shape::ShapeOfOp op, PatternRewriter &rewriter) {
  auto reshape = op.getArg().getDefiningOp<tensor::ReshapeOp>();
  if (!reshape)
    return failure();
  rewriter.replaceOp(op, reshape.getShape());
  return success();
}

struct PeerRewrite : PassWrapper<PeerRewrite, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PeerRewrite)
  StringRef getArgument() const override { return "peer-rewrite"; }

  template <typename... Ops> long count() {
    long n = 0;
    getOperation()->walk([&](Operation *op) { n += isa<Ops...>(op); });
    return n;
  }

  void runOnOperation() override {
    RewritePatternSet set(&getContext());
    set.add(addToSub).add(shapeOfReshape);
    FrozenRewritePatternSet patterns(std::move(set));
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal()
        .enableFolding(false)
        .enableConstantCSE(false)
        .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    long adds = count<arith::AddIOp>();
    long size = adds + count<shape::ShapeOfOp>();

    auto start = std::chrono::steady_clock::now();
    LogicalResult done =
        applyPatternsGreedily(getOperation(), patterns, config);
    std::chrono::duration<double, std::micro> elapsed =
        std::chrono::steady_clock::now() - start;

    if (failed(done) || size == 0 || count<arith::SubIOp>() != adds ||
        count<arith::AddIOp, shape::ShapeOfOp, tensor::ReshapeOp>() != 0) {
      getOperation()->emitError("not every op was rewritten");
      return signalPassFailure();
    }
    std::printf("{\"us_per_rewrite\": %.3f}\n", elapsed.count() / size);
  }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "peer-rewrite", "0",
          [] { PassRegistration<PeerRewrite>(); }};
}
