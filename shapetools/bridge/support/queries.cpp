#include "support/queries.h"

#include "compat/type_ids.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringMap.h"

namespace shapetools {
TypeID traitID(StringRef name, MLIRContext *context) {
  return typeIDOfTrait(concat("mlir::OpTrait::", name), context);
}

bool hasTrait(OperationName op, StringRef trait) {
  static llvm::StringMap<SmallVector<TypeID, 4>> known;
  auto &candidates = known[trait];
  if (candidates.empty())
    for (const char *prefix :
         {"mlir::OpTrait::", "mlir::OpTrait::Is", "mlir::", ""})
      candidates.push_back(
          typeIDOfTrait(prefix + trait.str(), op.getContext()));
  return llvm::any_of(candidates, [&](TypeID id) { return op.hasTrait(id); });
}

bool hasInterface(OperationName op, StringRef interface) {
  static llvm::StringMap<SmallVector<TypeID, 2>> known;
  auto &candidates = known[interface];
  if (candidates.empty())
    for (const char *prefix : {"mlir::", ""})
      candidates.push_back(typeIDOfClass(prefix + interface.str()));
  return llvm::any_of(candidates,
                      [&](TypeID id) { return op.hasInterface(id); });
}

bool isConstantLike(Operation *op) {
  static const TypeID trait = traitID("ConstantLike", op->getContext());
  return op->getNumOperands() == 0 && op->getName().hasTrait(trait);
}

bool isIsolated(Operation *op) {
  static const TypeID trait = traitID("IsIsolatedFromAbove", op->getContext());
  return op->getName().hasTrait(trait);
}

bool isTerminator(Operation *op) {
  static const TypeID trait = traitID("IsTerminator", op->getContext());
  return op->getName().hasTrait(trait);
}

Attribute constantOf(Value value) {
  Operation *op = value.getDefiningOp();
  SmallVector<OpFoldResult, 1> results;
  if (!op || !isConstantLike(op) ||
      failed(op->getName().foldHook(op, {}, results)) || results.empty())
    return {};
  return dyn_cast<Attribute>(results.front());
}

/// The answer if the two are close to each other or to the start of the block,
/// where constants, extents and checks gather.
static std::optional<bool> orderNearby(Operation *first, Operation *second) {
  constexpr int reach = 512;
  Operation *beforeFirst = first, *beforeSecond = second;
  for (int step = 0; step < reach; ++step) {
    if (beforeFirst == second || !(beforeSecond = beforeSecond->getPrevNode()))
      return false;
    if (beforeSecond == first || !(beforeFirst = beforeFirst->getPrevNode()))
      return true;
  }
  return std::nullopt;
}

bool comesBefore(Operation *first, Operation *second) {
  std::optional<bool> nearby = orderNearby(first, second);
  return nearby ? *nearby : first->isBeforeInBlock(second);
}

bool blockDominates(Block *first, Block *second, size_t reach) {
  if (first->isEntryBlock())
    return true;
  // Look for a way back from `second` to the entry that avoids `first`.
  SmallPtrSet<Block *, 16> seen{first, second};
  SmallVector<Block *, 16> pending{second};
  for (size_t steps = 0; !pending.empty();) {
    Block *block = pending.pop_back_val();
    if (block->isEntryBlock())
      return false;
    for (Block *predecessor : block->getPredecessors()) {
      if (++steps > reach)
        return false;
      if (seen.insert(predecessor).second)
        pending.push_back(predecessor);
    }
  }
  return true;
}

bool isHugeSplat(Attribute constant) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(constant);
  return splat && splat.getNumElements() > (1 << 16);
}

bool isAvailable(Value value, Operation *user, DominanceInfo &dominance) {
  Region *region = value.getParentRegion();
  if (!region)
    return false;
  Operation *sibling = user;
  while (sibling->getParentRegion() != region) {
    sibling = sibling->getParentOp();
    if (!sibling || isIsolated(sibling))
      return false;
  }
  Operation *producer = value.getDefiningOp();
  Block *block = value.getParentBlock();
  if (sibling->getBlock() == block
          ? !producer || orderNearby(producer, sibling) == true
          : blockDominates(block, sibling->getBlock()))
    return true;
  return dominance.properlyDominates(value, user);
}

bool isPureOp(Operation *op) { return isPure(op); }

bool hasUnknownEffects(Operation *op) {
  return !isa<MemoryEffectOpInterface>(op) &&
         !hasTrait(op->getName(), "HasRecursiveMemoryEffects");
}

std::vector<int64_t> destinationPositions(Operation *op) {
  // The interface trusts the op's segment sizes, which an edit may have broken.
  std::string error = errorFrom(
      op->getContext(), [&] { return op->getName().verifyInvariants(op); });
  if (!error.empty())
    throw UsageError(describe(op), " does not verify: ", error);
  std::vector<int64_t> positions;
  if (auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op))
    for (OpOperand &init : destinationStyle.getDpsInitsMutable())
      positions.push_back(init.getOperandNumber());
  return positions;
}

Type shapeDialectType(MLIRContext *context, std::string mnemonic) {
  context->getOrLoadDialect<shape::ShapeDialect>();
  if (mnemonic == "shape")
    return shape::ShapeType::get(context);
  if (mnemonic == "size")
    return shape::SizeType::get(context);
  if (mnemonic == "witness")
    return shape::WitnessType::get(context);
  return shape::ValueShapeType::get(context);
}

bool isShapeDialectType(Type type, std::string mnemonic) {
  StringRef name = type.getAbstractType().getName();
  return name.consume_front("shape.") && name == mnemonic;
}

} // namespace shapetools
