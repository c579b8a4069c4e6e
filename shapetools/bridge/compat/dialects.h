// What the drivers rely on of particular dialects in MLIR 22. No interface says
// any of this.
#pragma once

#include "mlir/IR/Operation.h"

#include <cstring>

namespace shapetools {
using namespace mlir;

/// Whether the verifiers of the dialect's ops, but for terminators and ops with
/// regions, look only at the op's own types and attributes.
bool hasLocalVerifiers(StringRef dialect);

/// Whether the op's verifier also looks at what defines its operands.
bool verifiesProducers(OperationName op);

/// Visits the bytes of the op's properties, a word at a time. In a dialect with
/// local verifiers they are attributes and counts, so equal bytes are equal
/// properties. `hashProperties` is several times slower.
template <typename Visit> void forEachPropertyWord(Operation *op, Visit visit) {
  auto *properties = op->getPropertiesStorage().as<const char *>();
  for (int at = 0; at < op->getPropertiesStorageSize(); at += sizeof(void *)) {
    const void *word;
    std::memcpy(&word, properties + at, sizeof word);
    visit(word);
  }
}

/// Whether `materializeConstant` would abort, where it should give null.
bool materializerAborts(Dialect *dialect, Attribute value, Type type);

} // namespace shapetools
