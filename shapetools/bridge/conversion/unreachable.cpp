#include "conversion/unreachable.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/DepthFirstIterator.h"

namespace shapetools {

static SmallVector<Block *> unreachableBlocks(Region *region) {
  if (region->empty() || region->hasOneBlock())
    return {};
  DenseSet<Block *> reachable(llvm::from_range,
                              llvm::depth_first(&region->front()));
  return llvm::filter_to_vector(
      llvm::make_pointer_range(*region),
      [&](Block *block) { return !reachable.contains(block); });
}

SmallVector<Operation *> startingPoints(Operation *scope) {
  SmallVector<Operation *> ops{scope};
  scope->walk<WalkOrder::PreOrder>([&](Region *region) {
    for (Block *block : unreachableBlocks(region))
      llvm::append_range(ops, llvm::make_pointer_range(*block));
  });
  return ops;
}

static bool usesBeforeDefining(Block *block) {
  return llvm::any_of(*block, [&](Operation &op) {
    return llvm::any_of(op.getUsers(), [&](Operation *user) {
      return user->getBlock() == block && !op.isBeforeInBlock(user);
    });
  });
}

void eraseDisorderedDeadCode(Operation *scope) {
  scope->walk([](Region *region) {
    SmallVector<Block *> dead = unreachableBlocks(region);
    if (llvm::none_of(dead, usesBeforeDefining))
      return;
    for (Block *block : dead)
      block->dropAllDefinedValueUses();
    for (Block *block : dead)
      block->erase();
  });
}

} // namespace shapetools
