#include "compat/stock_driver.h"

#include "mlir/IR/Dialect.h"

namespace shapetools {

struct StockDriverTap::Forwarder : RewriterBase::ForwardingListener {
  Forwarder(OpBuilder &rewriter, RewriterBase::Listener &tapped)
      : ForwardingListener(rewriter.getListener()), rewriter(rewriter),
        driver(rewriter.getListener()), tapped(tapped) {
    rewriter.setListener(this);
  }
  ~Forwarder() override { rewriter.setListener(driver); }

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    tapped.notifyOperationInserted(op, from);
    ForwardingListener::notifyOperationInserted(op, from);
  }
  void notifyOperationModified(Operation *op) override {
    tapped.notifyOperationModified(op);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    tapped.notifyOperationErased(op);
    ForwardingListener::notifyOperationErased(op);
  }

  OpBuilder &rewriter;
  OpBuilder::Listener *const driver;
  RewriterBase::Listener &tapped;
};

struct StockDriverTap::Pattern : RewritePattern {
  explicit Pattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/65534, context) {
    setDebugName(patternName);
  }

  LogicalResult matchAndRewrite(Operation *,
                                PatternRewriter &rewriter) const override {
    if (current)
      current->rewriter = &rewriter;
    return failure();
  }
};

struct StockDriverTap::Dialect : mlir::Dialect {
  static TypeID resolveTypeID() {
    static SelfOwningTypeID id;
    return id;
  }
  explicit Dialect(MLIRContext *context)
      : mlir::Dialect(getDialectNamespace(), context, TypeID::get<Dialect>()) {}
  static StringRef getDialectNamespace() { return "shapetools_listener"; }

  void getCanonicalizationPatterns(RewritePatternSet &patterns) const override {
    if (isOffered)
      patterns.add<Pattern>(getContext());
  }
  bool isOffered = false;
};

StockDriverTap::StockDriverTap(RewriterBase::Listener &listener)
    : outer(std::exchange(current, this)), listener(listener) {}

StockDriverTap::~StockDriverTap() { current = outer; }

void StockDriverTap::afterPattern(Operation *op) {
  if (!current || !current->rewriter)
    return;
  if (!current->forwarder)
    current->forwarder =
        std::make_unique<Forwarder>(*current->rewriter, current->listener);
  // The driver may have folded it in place, of which it tells only itself.
  current->listener.notifyOperationModified(op);
}

void StockDriverTap::offerPattern(MLIRContext *context, bool isOffered) {
  if (auto *dialect = isOffered ? context->getOrLoadDialect<Dialect>()
                                : context->getLoadedDialect<Dialect>())
    dialect->isOffered = isOffered;
}

} // namespace shapetools
