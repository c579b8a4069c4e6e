#include "conversion/backup.h"

#include "llvm/ADT/DenseSet.h"

namespace shapetools {

/// A new op may have the address of a freed one, and serves if it can.
static bool canBecome(Operation *op, Operation *twin) {
  return op->getName() == twin->getName() &&
         op->getNumResults() == twin->getNumResults() &&
         op->getNumRegions() == twin->getNumRegions() &&
         op->getNumSuccessors() == twin->getNumSuccessors();
}

static void become(Operation *op, Operation *twin) {
  op->setLoc(twin->getLoc());
  op->setOperands(twin->getOperands());
  op->setDiscardableAttrs(twin->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize())
    op->copyProperties(twin->getPropertiesStorage());
  for (auto [position, successor] : llvm::enumerate(twin->getSuccessors()))
    op->setSuccessor(successor, position);
  for (auto [result, type] :
       llvm::zip(op->getResults(), twin->getResultTypes()))
    result.setType(type);
  twin->replaceAllUsesWith(op);
  for (auto [region, body] : llvm::zip(op->getRegions(), twin->getRegions()))
    region.takeBody(body);
}

static void become(Block *block, Block *twin) {
  block->clear();
  block->getOperations().splice(block->end(), twin->getOperations());
  for (auto [argument, other] :
       llvm::zip(block->getArguments(), twin->getArguments())) {
    argument.setType(other.getType());
    argument.setLoc(other.getLoc());
    other.replaceAllUsesWith(argument);
  }
  twin->replaceAllUsesWith(block);
}

Backup::Backup(Operation *scope) : scope(scope), copy(scope->clone()) {
  scope->walk([&](Operation *op) { originals.push_back(op); });
  scope->walk([&](Block *block) { originalBlocks.push_back(block); });
}

bool Backup::isIntact() {
  auto lacksOperand = [](Operation *op) {
    return llvm::is_contained(op->getOperands(), Value())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  if (scope->walk(lacksOperand).wasInterrupted())
    return false;
  return OperationEquivalence::isEquivalentTo(scope, *copy,
                                              OperationEquivalence::None);
}

void Backup::restore(ArrayRef<Operation *> escaped) {
  DenseSet<void *> alive, aliveBlocks;
  scope->walk([&](Block *block) { aliveBlocks.insert(block); });
  scope->walk([&](Operation *op) { alive.insert(op); });
  scope->dropAllReferences();
  for (Operation *op : escaped)
    op->dropAllReferences();
  for (Operation *op : escaped)
    op->erase();

  std::vector<std::pair<Operation *, Operation *>> survivors;
  auto original = originals.begin();
  copy.get()->walk([&](Operation *twin) {
    Operation *op = *original++;
    if (op != scope && alive.contains(op) && canBecome(op, twin)) {
      op->remove();
      survivors.emplace_back(op, twin);
    }
  });
  std::vector<std::pair<Block *, Block *>> survivingBlocks;
  auto originalBlock = originalBlocks.begin();
  copy.get()->walk([&](Block *twin) {
    Block *block = *originalBlock++;
    if (aliveBlocks.contains(block) &&
        block->getNumArguments() == twin->getNumArguments()) {
      block->getParent()->getBlocks().remove(block);
      survivingBlocks.emplace_back(block, twin);
    }
  });

  for (auto [block, twin] : survivingBlocks) {
    become(block, twin);
    block->insertBefore(twin);
    twin->erase();
  }
  for (auto [op, twin] : survivors) {
    become(op, twin);
    twin->getBlock()->getOperations().insert(twin->getIterator(), op);
    twin->erase();
  }
  become(scope, *copy);
}

} // namespace shapetools
