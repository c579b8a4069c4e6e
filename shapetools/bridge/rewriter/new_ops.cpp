#include "rewriter/new_ops.h"

namespace shapetools {

NewOps::NewOps(Operation *root) : root(root) {
  if (root->getBlock())
    watch(root->getBlock(), root);
}

Operation *NewOps::Place::last() const {
  if (anchor)
    return anchor->getPrevNode();
  return block->empty() ? nullptr : &block->back();
}

void NewOps::watch(Block *block, Operation *anchor) {
  places.push_back({block, anchor, nullptr});
  places.back().previous = places.back().last();
}

void NewOps::collect() {
  for (Place &place : places) {
    SmallVector<Operation *, 8> found;
    for (Operation *op = place.last(); op != place.previous;
         op = op->getPrevNode()) {
      if (!op) {
        rebase();
        throw UsageError(
            "an op was moved or erased behind the rewriter's back; "
            "use rewriter.move or rewriter.erase");
      }
      found.push_back(op);
    }
    ops.insert(found.rbegin(), found.rend());
    if (place.anchor == root)
      beforeRoot.insert(found.begin(), found.end());
    place.previous = place.last();
  }
  for (Operation *op : reported)
    if (!ops.contains(op))
      (covers(op) ? nested : ops).insert(op);
  reported.clear();
}

void NewOps::forget(Operation *op) {
  op->walk([&](Operation *inner) { reported.remove(inner); });
}

void NewOps::rebase() {
  for (Place &place : places)
    place.previous = place.last();
}

void NewOps::watchOnlyRoot() {
  nested.clear();
  places.truncate(!places.empty() && places.front().anchor == root);
  rebase();
}

bool NewOps::covers(Operation *op) const {
  while (op && !ops.contains(op))
    op = op->getParentOp();
  return op;
}

} // namespace shapetools
