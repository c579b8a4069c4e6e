#include "new_ops.h"

#include "queries.h"

#include "mlir/IR/Diagnostics.h"

namespace shapetools {

/// The bindings attach a diagnostic handler for each op that they create, and
/// handlers are numbered, so this rises by at least one for each.
static int64_t creationCounter(MLIRContext *context) {
  DiagnosticEngine &engine = context->getDiagEngine();
  auto id = engine.registerHandler([](Diagnostic &) { return failure(); });
  engine.eraseHandler(id);
  return id;
}

void Census::refresh() {
  if (known.empty())
    unwalked.insert(scope);
  for (Operation *op : unwalked)
    op->walk([&](Operation *nested) {
      // A conversion frees its casts without notice.
      if (!isPendingCast(nested))
        known.insert(nested);
    });
  unwalked.clear();
}

bool Census::knows(Operation *op) const {
  return known.contains(op) || isPendingCast(op);
}

void Census::inserted(Operation *op) {
  if (!known.empty())
    unwalked.insert(op);
}

void Census::erased(Operation *op) {
  known.erase(op);
  unwalked.erase(op);
}

NewOps::NewOps(Operation *root, Census *census) : root(root), census(census) {
  if (root->getBlock())
    watch(root->getBlock(), root);
  if (census) {
    census->refresh();
    accountedFor = creationCounter(root->getContext()) + 1;
  }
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
        throw Mistake("an op was moved or erased behind the rewriter's back; "
                      "use rewriter.move or rewriter.erase");
      }
      found.push_back(op);
    }
    ops.insert(found.rbegin(), found.rend());
    if (place.anchor == root)
      beforeRoot.insert(found.begin(), found.end());
    place.previous = place.last();
  }
}

void NewOps::rebase() {
  for (Place &place : places)
    place.previous = place.last();
}

void NewOps::watchOnlyRoot() {
  places.truncate(!places.empty() && places.front().anchor == root);
  rebase();
}

int64_t NewOps::countUnknown(Operation *op) const {
  int64_t count = 0;
  op->walk([&](Operation *nested) { count += !census->knows(nested); });
  return count;
}

void NewOps::add(Operation *op) {
  ops.insert(op);
  if (census)
    accountedFor -= countUnknown(op);
}

void NewOps::collectStrays() {
  if (!census)
    return;
  int64_t missing = creationCounter(root->getContext()) - accountedFor++;
  for (Operation *op : ops)
    if (!covers(op->getParentOp()))
      missing -= countUnknown(op);

  // Outward from the root, and into no other function.
  for (Operation *inner = nullptr, *outer = root;
       outer && missing > 0 && inner != census->scope;
       inner = outer, outer = outer->getParentOp()) {
    outer->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op == outer)
        return WalkResult::advance();
      if (census->knows(op)) {
        bool skip = op == inner || !op->getNumRegions() || isIsolated(op);
        return skip ? WalkResult::skip() : WalkResult::advance();
      }
      if (ops.insert(op))
        missing -= countUnknown(op);
      return missing > 0 ? WalkResult::skip() : WalkResult::interrupt();
    });
  }
}

bool NewOps::covers(Operation *op) const {
  while (op && !ops.contains(op))
    op = op->getParentOp();
  return op;
}

} // namespace shapetools
