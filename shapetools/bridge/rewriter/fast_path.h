// Skips the transaction for a rewrite that only builds simple ops and replaces
// its root, which halves the cost of a PDL pattern. Whatever is in doubt takes
// the transaction, and gets its error there.
#pragma once

#include "compat/dialects.h"
#include "support/queries.h"

#include "llvm/ADT/DenseSet.h"

namespace shapetools {

class FastPath {
public:
  /// Whether `root` can surely give way to `values`, with `built` before it.
  /// All that they use must be new, or what the root was computed from.
  bool isSound(Operation *root, ArrayRef<Operation *> built,
               ArrayRef<Value> values) {
    if (!root->getNextNode() || root->getNumRegions() ||
        values.size() != root->getNumResults() || !isSelfContained(root))
      return false;
    for (auto [position, value] : llvm::enumerate(values)) {
      Value result = root->getResult(position);
      if (value.getType() != result.getType() || isResultOf(value, root) ||
          hasDemandingUser(result))
        return false;
    }
    return llvm::all_of(built, [&](Operation *op) {
      return isSelfContained(op) && verifies(op, root);
    });
  }

private:
  /// Unlike `getDefiningOp` and the ranges of values, this is all inline.
  static bool isResultOf(Value value, Operation *op) {
    for (unsigned position = 0; position < op->getNumResults(); ++position)
      if (value == op->getResult(position))
        return true;
    return false;
  }

  /// One whose verifier cares what defines its operands.
  bool hasDemandingUser(Value value) {
    for (OpOperand &use : value.getUses()) {
      OperationName user = use.getOwner()->getName();
      if (user != tolerantUser && verifiesProducers(user))
        return true;
      tolerantUser = user;
    }
    return false;
  }

  /// Its verifier looks at no more than its types and attributes.
  bool isSelfContained(Operation *op) {
    if (llvm::is_contained(selfContained, op->getName()))
      return true;
    if (!hasLocalVerifiers(op->getName().getDialectNamespace()) ||
        op->getNumRegions() || isTerminator(op))
      return false;
    selfContained.push_back(op->getName());
    return true;
  }

  bool verifies(Operation *op, Operation *root) {
    uint64_t signature = 0;
    auto mix = [&](const void *part) {
      signature =
          llvm::rotl(signature ^ reinterpret_cast<uintptr_t>(part), 29) *
          0x9e3779b97f4a7c15;
    };
    mix(op->getName().getAsOpaquePointer());
    forEachPropertyWord(op, mix);
    for (OpOperand &use : op->getOpOperands()) {
      if (isResultOf(use.get(), root))
        return false;
      mix(use.get().getType().getAsOpaquePointer());
    }
    mix(op->getRawDictionaryAttrs().getAsOpaquePointer());
    for (unsigned position = 0; position < op->getNumResults(); ++position)
      mix(op->getResult(position).getType().getAsOpaquePointer());
    // The table keeps its two highest keys for itself.
    signature >>= 1;
    return verified.contains(signature) ||
           (verifierError(op).empty() && verified.insert(signature).second);
  }

  SmallVector<OperationName, 4> selfContained;
  std::optional<OperationName> tolerantUser;
  DenseSet<uint64_t> verified;
};

} // namespace shapetools
