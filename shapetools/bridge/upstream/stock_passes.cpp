#include "upstream/stock_passes.h"

#include "compat/actions.h"
#include "compat/stock_driver.h"
#include "debug/crash_handler.h"
#include "upstream/canonicalizations.h"
#include "upstream/guards.h"

#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {
namespace {

/// Gives the reason if a guard has kept the action from running.
StringRef performGuarded(function_ref<void()> act,
                         const tracing::Action &action) {
  if (Enforcement::current && !isInOwnDriver)
    return Enforcement::current->perform(act, action);
  act();
  return {};
}

struct SnapshotListener : RewriterBase::Listener {
  explicit SnapshotListener(Snapshot &snapshot) : snapshot(snapshot) {}
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    snapshot.notify(op, Snapshot::Inserted);
  }
  void notifyOperationModified(Operation *op) override {
    // The tap's first notification is always of this kind.
    snapshot.listenFromNowOn();
    snapshot.notify(op, Snapshot::Modified);
  }
  void notifyOperationErased(Operation *op) override {
    snapshot.notify(op, Snapshot::Erased);
  }
  Snapshot &snapshot;
};

struct ObservingHandler {
  void operator()(function_ref<void()> act, const tracing::Action &action) {
    // The passes have their patterns by now, and our own driver wants none.
    StockDriverTap::offerPattern(context, false);
    llvm::SaveAndRestore folds(onStockFold, &observer.folded);
    // Not in a conversion, whose IR is invalid until the end.
    if (appliesPattern(action) && isInGreedyDriver && !isInOwnDriver)
      return observePattern(act, action);

    llvm::SaveAndRestore within(isInGreedyDriver, isGreedyIteration(action));
    if (!isInGreedyDriver || isInOwnDriver || !observer.snapshot) {
      performGuarded(act, action);
      return;
    }
    observer.snapshot->start(opOfAction(action), /*listening=*/false);
    SnapshotListener listener(*observer.snapshot);
    StockDriverTap tap(listener);
    performGuarded(act, action);
  }

  void observePattern(function_ref<void()> act, const tracing::Action &action) {
    Operation *op = opOfAction(action);
    UpstreamName name = nameOfPattern(action);
    if (name.base == StockDriverTap::patternName) {
      act();
      return StockDriverTap::afterPattern(op);
    }
    Activity activity("pattern", name.shown(), "", op);
    if (!observer.begin(name.shown(), op))
      return;
    StringRef objection = performGuarded(act, action);
    observer.end(/*applied=*/false, objection.str());
  }

  MLIRContext *context;
  Observer observer;
  bool isInGreedyDriver = false;
};

} // namespace

void observeStockPasses(MLIRContext *context,
                        std::optional<Observer> observer) {
  StockDriverTap::offerPattern(context, observer.has_value());
  if (observer) {
    auto handler = std::make_shared<ObservingHandler>(
        ObservingHandler{context, *observer});
    context->registerActionHandler(
        [handler](function_ref<void()> act, const tracing::Action &action) {
          // A pass that runs a pipeline replaces the handler that runs it.
          std::shared_ptr<ObservingHandler> running = handler;
          (*running)(act, action);
        });
  } else if (Enforcement::current) {
    context->registerActionHandler(performGuarded);
  } else {
    context->registerActionHandler(nullptr);
  }
}

} // namespace shapetools
