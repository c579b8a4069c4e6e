// One library that is both a dialect plugin and a pass plugin.
#include "Toy.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include "ToyDialect.cpp.inc"

#define GET_OP_CLASSES
#include "ToyOps.cpp.inc"

using namespace mlir;
using namespace toy;

namespace {

/// scale(scale(%x, a), b)  ->  scale(%x, a * b)
struct MergeScales : OpRewritePattern<ScaleOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(ScaleOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = op.getInput().getDefiningOp<ScaleOp>();
    if (!inner)
      return failure();
    rewriter.replaceOpWithNewOp<ScaleOp>(op, inner.getInput(),
                                         inner.getFactor() * op.getFactor());
    return success();
  }
};

struct ExpandDoubles : PassWrapper<ExpandDoubles, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExpandDoubles)

  StringRef getArgument() const override { return "toy-expand-doubles"; }
  StringRef getDescription() const override { return "Scale by 2 with a sum"; }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](ScaleOp op) {
      if (op.getFactor() != 2)
        return;
      rewriter.setInsertionPoint(op);
      rewriter.replaceOpWithNewOp<SumOp>(
          op, ValueRange{op.getInput(), op.getInput()});
    });
  }
};

} // namespace

void ToyDialect::initialize() { addOperations<ConstantOp, ScaleOp, SumOp>(); }

Operation *ToyDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location location) {
  auto number = dyn_cast<IntegerAttr>(value);
  if (!number || !type.isInteger(32))
    return nullptr;
  return ConstantOp::create(builder, location, number);
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValueAttr(); }

OpFoldResult SumOp::fold(FoldAdaptor adaptor) {
  APInt total(32, 0);
  for (Attribute term : adaptor.getTerms()) {
    auto number = dyn_cast_if_present<IntegerAttr>(term);
    if (!number)
      return {};
    total += number.getValue();
  }
  return IntegerAttr::get(getType(), total);
}

OpFoldResult ScaleOp::fold(FoldAdaptor) {
  if (getFactor() == 1)
    return getInput();
  return {};
}

void ScaleOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                          MLIRContext *context) {
  patterns.add<MergeScales>(context);
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Toy", "1",
          [](DialectRegistry *registry) { registry->insert<ToyDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Toy", "1",
          [] { PassRegistration<ExpandDoubles>(); }};
}
