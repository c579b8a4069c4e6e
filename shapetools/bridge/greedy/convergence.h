// Detects rules that would never reach a fixed point, long before upstream's
// limits would.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

class ConvergenceCheck {
public:
  explicit ConvergenceCheck(Operation *scope) : scope(scope) {}

  void beginAttempt(Operation *root) {
    generation = generations.lookup(root);
    inserted.clear();
    isCostly = false;
  }
  void notifyInserted(Operation *op) { inserted.push_back(op); }
  void notifyErased(Operation *op) {
    --growth;
    generations.erase(op);
  }
  /// The attempt has grown the IR, at a cost that grows with the IR.
  void noteCostlyGrowth() { isCostly = true; }
  /// The attempt has been applied on the fast path, without Python.
  void noteCheapStep() { ++cheapSteps; }

  /// Call it after each application. `root` is null if it has been erased.
  bool diverges(Operation *root);

private:
  bool editsInCircles(Operation *root);
  bool explodes();

  Operation *const scope;
  int64_t applications = 0, cheapSteps = 0, firstSize = 0, lastSize = 0;
  /// Ops inserted, less those erased, since they were last counted.
  int64_t growth = 0;
  /// How many rewrites lie between the input and each op.
  DenseMap<Operation *, int64_t> generations;

  // The attempt under way.
  int64_t generation = 0;
  SmallVector<Operation *> inserted;
  bool isCostly = false;

  /// How many applications in a row have kept the same root, and the IR that
  /// some of them left.
  Operation *lastEdited = nullptr;
  uint64_t streak = 0;
  std::vector<OperationFingerPrint> states;
};

} // namespace shapetools
