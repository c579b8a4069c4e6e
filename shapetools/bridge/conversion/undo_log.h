// What the bridge knows of a running conversion, and how to undo each addition
// to that when the driver rolls the IR back.
#pragma once

#include "compat/conversion_driver.h"
#include "conversion/events.h"
#include "debug/snapshot.h"
#include "rewriter/checked_rewriter.h"

#include "mlir/IR/BuiltinOps.h"

namespace shapetools {

class UndoLog {
public:
  UndoLog(Operation *scope, bool rollback, Snapshot *snapshot, Events *events);

  /// `undo` runs before the driver rolls back what is being done now.
  void onUndo(std::function<void()> undo);
  size_t mark() const { return actions.size(); }
  void undoTo(size_t mark);
  /// No pattern is under way, so only the whole conversion can be rolled back.
  void commit() { actions.clear(); }

  /// The driver unlinks a block that it has converted or erased, and the
  /// bindings abort on a value without an owner. So it waits in a spare module.
  void keepAlive(Block *block);
  void keepOperandsAlive(Operation *op);
  bool isKeptAlive(Block *block) const { return block->getParent() == spare; }
  /// Hands the blocks that were kept alive back, for the driver to restore or
  /// to free.
  void releaseBlocks();
  /// Moves a block into the spare module without notifying the driver, so that
  /// its handles stay valid until it is erased.
  void retire(Block *block);

  void noteInserted(Operation *op, size_t rule, bool isNew);
  void noteModified(Operation *op);
  void noteChanged(Operation *op, size_t rule);
  void noteReplaced(Operation *op, bool withNothing);
  void noteFreed(Operation *op);
  std::optional<size_t> makerOf(Operation *op) const;

  /// With rollback on, the driver asserts if a value is replaced twice, and
  /// hangs if replacements form a circle.
  void noteRedirected(Value from, Values to);
  bool isRedirected(Value value) const { return redirected.contains(value); }
  bool leadsTo(ValueRange values, Value goal) const;

  /// `rule` replaced a value with values whose types are not the converter's.
  void noteTypeMismatch(Value first, size_t rule, std::string what);

  /// A rule replaced a result with nothing. The driver's cast for that result
  /// has its location and type, which are the key.
  void noteDropped(Value result, size_t rule);

  Operation *const scope;
  const bool rollback;
  DenseMap<Value, std::pair<size_t, std::string>> typeMismatches;
  DenseMap<std::pair<Location, Type>, size_t> droppingRules;
  /// Ops that were put outside the scope, such as new symbols.
  llvm::SmallSetVector<Operation *, 2> escaped;

private:
  Snapshot *const snapshot;
  Events *const events;
  std::vector<std::function<void()>> actions;
  OwningOpRef<ModuleOp> spareModule;
  Region *const spare;
  DenseMap<Operation *, size_t> makers;
  DenseMap<Value, Values> redirected;
};

} // namespace shapetools
