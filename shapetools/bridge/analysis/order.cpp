#include "analysis/order.h"

#include "support/queries.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace shapetools {

static bool isAssuming(Operation *op) {
  return op && op->getName().getStringRef() == "shape.assuming";
}

bool hasRunBefore(Operation *first, Operation *second) {
  constexpr size_t reach = 256;
  while (Region *region = first->getParentRegion()) {
    if (Operation *peer = region->findAncestorOpInRegion(*second)) {
      if (peer == first || mayBeGraphRegion(*region))
        return false;
      return peer->getBlock() == first->getBlock()
                 ? comesBefore(first, peer)
                 : blockDominates(first->getBlock(), peer->getBlock(), reach);
    }
    first = first->getParentOp();
    if (!isAssuming(first))
      break;
  }
  return false;
}

bool isAtOrAfter(Operation *second, Operation *first) {
  for (Operation *at = first; at && at->getBlock(); at = at->getParentOp())
    if (Operation *peer = at->getBlock()->findAncestorOpInBlock(*second))
      return peer == at ? at == first : comesBefore(at, peer);
  return false;
}

std::vector<std::pair<Operation *, int64_t>>
enclosing(Operation *op, std::string name, size_t limit) {
  std::vector<std::pair<Operation *, int64_t>> found;
  while (Operation *parent = op->getParentOp()) {
    if (found.size() == limit)
      break;
    if (parent->getName().getStringRef() == name)
      found.emplace_back(parent, op->getParentRegion()->getRegionNumber());
    op = parent;
  }
  return found;
}

static bool worksOnData(Operation *op) {
  if (op->getNumRegions())
    return true;
  return op->getNumOperands() &&
         llvm::any_of(op->getResultTypes(), [](Type type) {
           auto shaped = dyn_cast<ShapedType>(type);
           return shaped && !shaped.getElementType().isIntOrIndex();
         });
}

Operation *hoistingPoint(Operation *op, std::vector<Value> needed) {
  SmallPtrSet<Operation *, 8> producers;
  for (Value value : needed)
    producers.insert(value.getDefiningOp());
  if (!op->getParentRegion() || mayBeGraphRegion(*op->getParentRegion()))
    return nullptr;
  bool gains = false;
  for (;;) {
    Operation *previous = op->getPrevNode();
    if (previous ? producers.contains(previous) || !isMemoryEffectFree(previous)
                 : !isAssuming(op->getParentOp()))
      return gains ? op : nullptr;
    op = previous ? previous : op->getParentOp();
    gains |= worksOnData(op);
  }
}

Operation *nextWithEffects(Operation *op) {
  do
    op = op->getNextNode();
  while (op && isMemoryEffectFree(op));
  return op;
}

} // namespace shapetools
