// Questions about IR that the official bindings cannot ask.
#pragma once

#include "support/support.h"

#include "mlir/IR/Dominance.h"

#include <vector>

namespace shapetools {

/// Traits and interfaces go by their C++ names, with or without namespace.
bool hasTrait(OperationName op, StringRef trait);
bool hasInterface(OperationName op, StringRef interface);
/// Of the class `mlir::OpTrait::<name>`.
TypeID traitID(StringRef name, MLIRContext *context);

bool isConstantLike(Operation *op);
bool isIsolated(Operation *op);
bool isTerminator(Operation *op);

/// The constant behind `value`, or null.
Attribute constantOf(Value value);

/// A line of IR whose elements, once listed, may fill the memory.
bool isHugeSplat(Attribute constant);

/// Whether `user` may use `value`: dominance, and no isolated op in between.
bool isAvailable(Value value, Operation *user, DominanceInfo &dominance);

/// `first->isBeforeInBlock(second)`, which renumbers the whole block after
/// insertions, with a short cut for neighbours.
bool comesBefore(Operation *first, Operation *second);

/// Of two different blocks of one region, without building its dominator tree.
/// False also if more than `reach` edges would have to be followed.
bool blockDominates(Block *first, Block *second, size_t reach = SIZE_MAX);

bool isPureOp(Operation *op);
/// Whether nothing says what the op itself does to memory.
bool hasUnknownEffects(Operation *op);

/// The positions of the `outs` operands of a destination-style op.
std::vector<int64_t> destinationPositions(Operation *op);

/// The type `!shape.<mnemonic>`, and the test for it.
Type shapeDialectType(MLIRContext *context, std::string mnemonic);
bool isShapeDialectType(Type type, std::string mnemonic);

} // namespace shapetools
