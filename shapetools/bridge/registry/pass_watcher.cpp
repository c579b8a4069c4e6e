// Names the running pass, for the crash handler and for the verifier's errors.
#include "registry/passes.h"

#include "debug/crash_handler.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

#include <deque>

namespace shapetools {
namespace {

struct PassWatcher : PassInstrumentation {
  static inline thread_local std::deque<Activity> running;

  // Python passes bring their own, and adaptors have no name.
  static bool isStock(Pass *pass) {
    return !pass->getArgument().empty() &&
           originOfPass(pass->getArgument()).empty();
  }
  void runBeforePass(Pass *pass, Operation *op) override {
    if (isStock(pass))
      running.emplace_back("pass", pass->getArgument(), "", op);
  }
  void runAfterPass(Pass *pass, Operation *) override {
    if (isStock(pass))
      running.pop_back();
  }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    runAfterPass(pass, op);
    // The verifier does not say whose work it rejects.
    StringRef origin = originOfPass(pass->getArgument());
    if (!origin.empty() && lastPythonPassReturned())
      emitError(op->getLoc()) << "pass '" << pass->getArgument() << "' ("
                              << origin << ") left IR that does not verify";
  }
};

} // namespace

void watchPasses(PassManager *manager) {
  manager->addInstrumentation(std::make_unique<PassWatcher>());
}

} // namespace shapetools
