#include "compat/stock_driver.h"

#include "mlir/IR/Dialect.h"

namespace shapetools {

struct StockListener::Forwarder : RewriterBase::ForwardingListener {
  Forwarder(OpBuilder &rewriter, Snapshot &snapshot)
      : ForwardingListener(rewriter.getListener()), rewriter(rewriter),
        driver(rewriter.getListener()), snapshot(snapshot) {
    rewriter.setListener(this);
  }
  ~Forwarder() override { rewriter.setListener(driver); }

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    snapshot.hear(op, Snapshot::Inserted);
    ForwardingListener::notifyOperationInserted(op, from);
  }
  void notifyOperationModified(Operation *op) override {
    snapshot.hear(op, Snapshot::Modified);
    ForwardingListener::notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    snapshot.hear(op, Snapshot::Erased);
    ForwardingListener::notifyOperationErased(op);
  }

  OpBuilder &rewriter;
  OpBuilder::Listener *const driver;
  Snapshot &snapshot;
};

struct StockListener::Pattern : RewritePattern {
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

struct StockListener::Dialect : mlir::Dialect {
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

StockListener::StockListener(Snapshot &snapshot, Operation *scope)
    : outer(std::exchange(current, this)), snapshot(snapshot) {
  snapshot.start(scope, /*listening=*/false);
}

StockListener::~StockListener() { current = outer; }

void StockListener::afterPattern(Operation *op) {
  if (!current || !current->rewriter)
    return;
  if (!current->forwarder) {
    current->forwarder =
        std::make_unique<Forwarder>(*current->rewriter, current->snapshot);
    current->snapshot.listenFromNowOn();
  }
  // The driver may have folded it in place, of which it tells only itself.
  current->snapshot.hear(op, Snapshot::Modified);
}

void StockListener::offerPattern(MLIRContext *context, bool isOffered) {
  if (auto *dialect = isOffered ? context->getOrLoadDialect<Dialect>()
                                : context->getLoadedDialect<Dialect>())
    dialect->isOffered = isOffered;
}

} // namespace shapetools
