// Finds the ops that Python built. The official builders notify no listener.
#pragma once

#include "support.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace shapetools {

/// The ops that a driver has heard of. It is taken on first use, since only
/// patterns that make insertion points of their own need it.
class Census {
public:
  explicit Census(Operation *scope) : scope(scope) {}
  void refresh();
  void inserted(Operation *op);
  void erased(Operation *op);
  bool knows(Operation *op) const;

  Operation *const scope;

private:
  DenseSet<Operation *> known;
  /// C++ patterns may fill the regions of these without notice.
  DenseSet<Operation *> unwalked;
};

class NewOps {
public:
  /// With a `census`, ops are found wherever they were built.
  NewOps(Operation *root, Census *census);

  /// Watches the place before `anchor`, or the end of `block` if it is null.
  void watch(Block *block, Operation *anchor);
  /// Adds what has appeared at the watched places.
  void collect();
  /// Takes the IR at the watched places as given, after ops have been moved.
  void rebase();
  /// After new ops have been erased, since other places may have gone with
  /// them.
  void watchOnlyRoot();
  /// Adds what was built anywhere else.
  void collectStrays();
  /// Adds an op that was made in C++.
  void add(Operation *op);

  /// Whether `op` is new, or inside a new op.
  bool covers(Operation *op) const;
  bool isDirectlyBeforeRoot(Operation *op) const {
    return beforeRoot.contains(op);
  }

  llvm::SmallSetVector<Operation *, 8> ops;

private:
  struct Place {
    Block *block;
    Operation *anchor, *previous;
    Operation *last() const;
  };
  int64_t countUnknown(Operation *op) const;

  Operation *root;
  Census *census;
  SmallVector<Place, 2> places;
  SmallPtrSet<Operation *, 8> beforeRoot;
  int64_t accountedFor = 0;
};

} // namespace shapetools
