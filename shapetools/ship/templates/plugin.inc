$banner
//
// The pass `$name`, which runs the patterns in a stock mlir-opt.
//
//===----------------------------------------------------------------------===//

$includes
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

$declarations

/// Returns whether a shipped rule takes the place of this one of upstream.
static bool isReplaced(StringRef name) {
  SmallVector<StringRef> replaced = {$replaced};
  return llvm::is_contained(replaced, name);
}

[[maybe_unused]] static void addCanonicalizations(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  RewritePatternSet upstream(context);
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(upstream);
  for (RegisteredOperationName op : context->getRegisteredOperations())
    op.getCanonicalizationPatterns(upstream, context);
  for (std::unique_ptr<RewritePattern> &pattern : upstream.getNativePatterns()) {
    StringRef name = pattern->getDebugName().split('<').first;
    name = name.substr(name.rfind(':') + 1);
    std::optional<OperationName> root = pattern->getRootKind();
    StringRef rootName = root ? root->getStringRef() : "";
    if (!isReplaced(name) && !isReplaced((name + "<" + rootName + ">").str()))
      patterns.add(std::move(pattern));
  }
}

namespace {
/// Upstream's folders as a pattern, so that they can follow the shipped ones or
/// give way to them. A result of the wrong type is passed over.
struct UpstreamFolders : public RewritePattern {
  explicit UpstreamFolders(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/65534, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (matchPattern(op, m_Constant()))
      return failure();
    SmallVector<Attribute> constants(op->getNumOperands());
    for (auto [operand, constant] : llvm::zip(op->getOperands(), constants))
      (void)matchPattern(operand, m_Constant(&constant));
    SmallVector<OpFoldResult> folded;
    if (!isReplaced(("fold<" + op->getName().getStringRef() + ">").str())) {
      if (failed(op->getName().foldHook(op, constants, folded)))
        return failure();
    } else if (!op->hasTrait<OpTrait::IsCommutative>() ||
               failed(OpTrait::impl::foldCommutative(op, constants, folded))) {
      return failure();
    }
    if (folded.empty()) {
      rewriter.modifyOpInPlace(op, [] {});
      return success();
    }

    ScopedDiagnosticHandler quiet(getContext(), [](Diagnostic &) {});
    SmallVector<Value> values;
    SmallVector<Operation *> built;
    for (auto [result, type] : llvm::zip_equal(folded, op->getResultTypes())) {
      auto value = dyn_cast<Value>(result);
      if (Operation *constant = value ? nullptr : op->getDialect()->materializeConstant(rewriter, cast<Attribute>(result), type, op->getLoc())) {
        built.push_back(constant);
        value = succeeded(verify(constant)) ? constant->getResult(0) : Value();
      }
      if (!value || value.getType() != type) {
        for (Operation *constant : built)
          rewriter.eraseOp(constant);
        return failure();
      }
      values.push_back(value);
    }
    rewriter.replaceOp(op, values);
    return success();
  }
};

struct ShippedPatternsPass : public PassWrapper<ShippedPatternsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShippedPatternsPass)

  ShippedPatternsPass() = default;
  ShippedPatternsPass(const ShippedPatternsPass &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "$name"; }
  StringRef getDescription() const override { return "Apply the shipped patterns"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    $dialects
  }

  void runOnOperation() override {
$steps
  }

  Option<bool> fold{*this, "fold", llvm::cl::desc("Add upstream's folders"), llvm::cl::init(true)};
  Option<bool> canonicalize{*this, "canonicalize", llvm::cl::desc("Add upstream's canonicalizations")};
};
} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "$name", LLVM_VERSION_STRING,
          [] { PassRegistration<ShippedPatternsPass>(); }};
}
