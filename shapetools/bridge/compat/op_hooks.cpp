// An op's implementation is an object that its context owns and cannot replace.
// So that object is given a copy of its table of virtual functions, laid out as
// in the Itanium C++ ABI, in which a few entries differ.
#include "compat/op_hooks.h"

#include "mlir/IR/OpDefinition.h"

#include <mutex>

namespace shapetools {
namespace {

using Impl = OperationName::Impl;
using Entry = void (*)();

/// A pointer to a virtual function holds its offset in the table, plus 0 or 1.
template <typename Method> size_t positionOf(Method method) {
  size_t offset;
  std::memcpy(&offset, &method, sizeof offset);
  return offset / sizeof(Entry);
}

struct Table {
  const OpHooks *hooks;
  const Entry *original;
  /// The offset to the top of the object, and its typeinfo.
  Entry header[2];
  Entry entries[32];
};

const Entry *&entriesOf(Impl *op) {
  return *reinterpret_cast<const Entry **>(op);
}

const Table &tableOf(Impl *op) {
  return *reinterpret_cast<const Table *>(
      reinterpret_cast<const char *>(entriesOf(op)) - offsetof(Table, entries));
}

template <typename Result, typename Class, typename... Parameters>
auto originalOf(Impl *op, Result (Class::*method)(Parameters...)) {
  return reinterpret_cast<Result (*)(Impl *, Parameters...)>(
      tableOf(op).original[positionOf(method)]);
}

bool hookedHasTrait(Impl *self, TypeID trait) {
  return originalOf(self, &Impl::hasTrait)(self, trait) ||
         tableOf(self).hooks->hasTrait(trait);
}

LogicalResult hookedFold(Impl *self, Operation *op,
                         ArrayRef<Attribute> operands,
                         SmallVectorImpl<OpFoldResult> &results) {
  return tableOf(self).hooks->fold(op, operands, results, [&] {
    return originalOf(self, &Impl::foldHook)(self, op, operands, results);
  });
}

LogicalResult hookedVerify(Impl *self, Operation *op) {
  if (failed(originalOf(self, &Impl::verifyInvariants)(self, op)))
    return failure();
  return tableOf(self).hooks->verify(op);
}

LogicalResult hookedVerifyRegions(Impl *self, Operation *op) {
  if (failed(originalOf(self, &Impl::verifyRegionInvariants)(self, op)))
    return failure();
  return tableOf(self).hooks->verifyRegions(op);
}

/// Those of IRDL's ops never compare equal, although there are none.
bool hookedCompareProperties(Impl *self, OpaqueProperties lhs,
                             OpaqueProperties rhs) {
  return self->getOpPropertyByteSize() == 0 ||
         originalOf(self, &Impl::compareProperties)(self, lhs, rhs);
}

const Table *makeTable(const Entry *original, const OpHooks *hooks) {
  auto *table = new Table{hooks, original, {original[-2], original[-1]}, {}};
  std::copy_n(original, positionOf(&Impl::hashProperties) + 1, table->entries);
  auto replace = [&](auto method, auto function) {
    table->entries[positionOf(method)] = reinterpret_cast<Entry>(function);
  };
  replace(&Impl::foldHook, hookedFold);
  if (hooks->onlyFolds())
    return table;
  replace(&Impl::hasTrait, hookedHasTrait);
  replace(&Impl::verifyInvariants, hookedVerify);
  replace(&Impl::verifyRegionInvariants, hookedVerifyRegions);
  replace(&Impl::compareProperties, hookedCompareProperties);
  return table;
}

} // namespace

bool installHooks(RegisteredOperationName op, const OpHooks *hooks) {
  const Entry *&entries = entriesOf(&implOf(op));
  if (entries[positionOf(&Impl::foldHook)] ==
      reinterpret_cast<Entry>(hookedFold))
    return false;
  // All contexts share them, so that a context leaves nothing behind.
  static std::mutex mutex;
  static auto &tables =
      *new DenseMap<std::pair<const void *, const void *>, const Table *>;
  std::lock_guard lock(mutex);
  const Table *&table = tables[{entries, hooks}];
  if (!table)
    table = makeTable(entries, hooks);
  entries = table->entries;
  return true;
}

} // namespace shapetools
