// IR that Python lets go of is freed only when no handle points into it. The
// bindings free it at once, and each handle knows nothing of the others.
#pragma once

#include "python/convert.h"

namespace shapetools {

/// Takes `op` out of the IR and off all use lists, into a module of its own.
void eraseLater(Operation *op);

/// Whether `op` is in such a module.
bool wasErased(Operation *op);

/// Before `argument` is freed, turns the handles to it into erased ones.
void redirectHandles(BlockArgument argument);

/// The op whose result `value` is, or in whose region it is an argument.
inline Operation *holderOf(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

/// An op outside `op` that uses what `op`, or anything in it, defines.
Operation *outsideUserOf(Operation *op);

/// It rises when Python takes an op or a block out of its top-level op.
inline uint64_t departures = 0;

/// The Python pass that is running on this thread.
struct RunningPass {
  explicit RunningPass(Operation *op) : op(op), outer(current) {
    current = this;
  }
  RunningPass(const RunningPass &) = delete;
  ~RunningPass() { current = outer; }

  Operation *const op;
  RunningPass *const outer;
  /// One that was found where nothing could be raised.
  std::optional<std::string> mistake;
  static inline thread_local RunningPass *current = nullptr;
};

} // namespace shapetools
