#include "registry/guard_hooks.h"

#include "compat/op_hooks.h"
#include "support/queries.h"
#include "upstream/folding.h"
#include "upstream/stock_passes.h"

namespace shapetools {
namespace {

/// SCCP tries folders with the values that it assumes for the time being.
bool areAssumed(ArrayRef<Attribute> constants, Operation *op) {
  return llvm::any_of(llvm::zip(constants, op->getOperands()), [](auto pair) {
    auto [constant, operand] = pair;
    return constant && constant != constantOf(operand);
  });
}

struct GuardedFolder final : OpHooks {
  bool onlyFolds() const override { return true; }

  LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                     SmallVectorImpl<OpFoldResult> &results,
                     function_ref<LogicalResult()> own) const override {
    LogicalResult outcome = foldIfAllowed(op, operands, results, own);
    if (succeeded(outcome) && onStockFold && !isInOwnDriver)
      (*onStockFold)(op);
    return outcome;
  }

  static LogicalResult foldIfAllowed(Operation *op,
                                     ArrayRef<Attribute> operands,
                                     SmallVectorImpl<OpFoldResult> &results,
                                     function_ref<LogicalResult()> own) {
    Enforcement *enforcement = Enforcement::current;
    if (!enforcement)
      return own();
    bool isSpeculative = areAssumed(operands, op);
    if (!enforcement->allowsFolding(op, isSpeculative))
      return failure();
    std::optional<OpCopy> before;
    if (isSpeculative)
      before.emplace(op);
    size_t earlier = results.size();
    bool folded = succeeded(own());
    // An edit in place would outlast the assumption.
    if (before && before->differs()) {
      before->restore();
      folded = false;
    }
    if (folded && fitsResults(ArrayRef(results).drop_front(earlier), op))
      return success();
    results.truncate(earlier);
    return failure();
  }
};

} // namespace

void hookGuards(MLIRContext *context) {
  static const auto *hooks = new GuardedFolder;
  // MLIR reads a constant by folding it.
  for (RegisteredOperationName op : context->getRegisteredOperations())
    if (!hasTrait(op, "ConstantLike"))
      installHooks(op, hooks);
  observeStockPasses(context, std::nullopt);
}

} // namespace shapetools
