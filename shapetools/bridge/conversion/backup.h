// A copy of the IR, for the failures that upstream cannot roll back: those that
// show only after it has committed, and any with rollback off.
#pragma once

#include "support/support.h"

#include "mlir/IR/OwningOpRef.h"

#include <vector>

namespace shapetools {

class Backup {
public:
  explicit Backup(Operation *scope);

  bool isIntact();
  /// Ops and blocks that still exist are put back themselves, so their handles
  /// stay good. `escaped` are those that have been put outside the scope.
  void restore(ArrayRef<Operation *> escaped);

private:
  Operation *scope;
  OwningOpRef<Operation *> copy;
  /// In the order of a walk of the copy. Some may have been freed.
  std::vector<Operation *> originals;
  std::vector<Block *> originalBlocks;
};

} // namespace shapetools
