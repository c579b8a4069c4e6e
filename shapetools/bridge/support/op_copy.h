#pragma once

#include "support/support.h"

namespace shapetools {

/// What an edit in place can change about an op, kept to compare and restore.
class OpCopy {
public:
  explicit OpCopy(Operation *op)
      : op(op), name(op->getName()), operands(op->getOperands()),
        types(op->getResultTypes()), attributes(op->getRawDictionaryAttrs()),
        successors(op->getSuccessors()),
        storage(llvm::divideCeil(op->getPropertiesStorageSize(), 8)) {
    if (storage.empty())
      return;
    // Initializing also fills in defaults, which the copy then takes back.
    name.initOpProperties(properties(), op->getPropertiesStorage());
    name.copyOpProperties(properties(), op->getPropertiesStorage());
  }
  OpCopy(const OpCopy &) = delete;
  ~OpCopy() {
    if (!storage.empty())
      name.destroyOpProperties(properties());
  }

  ArrayRef<Value> oldOperands() const { return operands; }
  ArrayRef<Type> oldTypes() const { return types; }
  bool typesDiffer() const { return !llvm::equal(types, op->getResultTypes()); }

  bool differs() {
    return !llvm::equal(operands, op->getOperands()) || typesDiffer() ||
           attributes != op->getRawDictionaryAttrs() ||
           !llvm::equal(successors, op->getSuccessors()) ||
           (!storage.empty() && !name.compareOpProperties(
                                    properties(), op->getPropertiesStorage()));
  }

  void restore() {
    if (!llvm::equal(operands, op->getOperands()))
      op->setOperands(operands);
    for (auto [result, type] : llvm::zip(op->getResults(), types))
      result.setType(type);
    op->setDiscardableAttrs(attributes);
    for (auto [position, successor] : llvm::enumerate(successors))
      op->setSuccessor(successor, position);
    if (!storage.empty())
      op->copyProperties(properties());
  }

private:
  OpaqueProperties properties() { return storage.data(); }

  Operation *op;
  OperationName name;
  SmallVector<Value, 4> operands;
  SmallVector<Type, 2> types;
  DictionaryAttr attributes;
  SmallVector<Block *, 2> successors;
  SmallVector<uint64_t, 8> storage;
};

} // namespace shapetools
