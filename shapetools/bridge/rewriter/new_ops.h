// Finds the ops that a rule has built. Its builders notify no listener.
#pragma once

#include "support/support.h"

#include "llvm/ADT/SetVector.h"

namespace shapetools {

class NewOps {
public:
  explicit NewOps(Operation *root);

  /// Watches the place before `anchor`, or the end of `block` if it is null.
  void watch(Block *block, Operation *anchor);
  /// An official builder has put `op` into the IR, at any place.
  void report(Operation *op) { reported.insert(op); }
  /// Before `op` leaves the IR again, without having been collected.
  void forget(Operation *op);
  /// Adds what has been reported, or has appeared at the watched places.
  void collect();
  /// Takes the IR at the watched places as given, after ops have been moved.
  void rebase();
  /// After new ops have been erased, since other places may have gone with
  /// them.
  void watchOnlyRoot();
  /// Adds an op that was made in C++.
  void add(Operation *op) { ops.insert(op); }

  /// Whether `op` has been collected, or is inside an op that has.
  bool covers(Operation *op) const;
  bool isCollected(Operation *op) const {
    return ops.contains(op) || nested.contains(op);
  }
  bool isReported(Operation *op) const { return reported.contains(op); }
  bool isDirectlyBeforeRoot(Operation *op) const {
    return beforeRoot.contains(op);
  }

  llvm::SmallSetVector<Operation *, 8> ops;
  /// The reported ops that are inside one of `ops`.
  llvm::SmallSetVector<Operation *, 8> nested;

private:
  struct Place {
    Block *block;
    Operation *anchor, *previous;
    Operation *last() const;
  };

  Operation *root;
  SmallVector<Place, 2> places;
  SmallPtrSet<Operation *, 8> beforeRoot;
  llvm::SmallSetVector<Operation *, 8> reported;
};

} // namespace shapetools
