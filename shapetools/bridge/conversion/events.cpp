#include "conversion/events.h"

#include "compat/conversion_driver.h"

#include "support/queries.h"

namespace shapetools {

static llvm::hash_code hashOfUses(Operation *op) {
  return llvm::hash_combine(llvm::hash_combine_range(op->getOperands()),
                            llvm::hash_combine_range(op->getOperandTypes()),
                            llvm::hash_combine_range(op->getSuccessors()));
}

Events::Events(Operation *scope) : scope(scope) {
  scope->walk(
      [&](Operation *op) { initialOperandHashes[op] = hashOfUses(op); });
}

void Events::add(const char *kind, Operation *op) {
  if (!isPendingCast(op) &&
      !(kind == StringRef("replaced") && merelyErased.erase(op)))
    events.push_back({kind, op->getName(), op->getLoc(), op});
}

void Events::addForBlock(const char *kind) {
  events.push_back(
      {kind, std::nullopt, UnknownLoc::get(scope->getContext()), nullptr});
}

std::vector<Event> Events::finish() {
  // An address may serve a new op once the old one is gone.
  DenseSet<Operation *> gone;
  for (Event &event : llvm::reverse(events)) {
    StringRef kind = event.kind;
    if (kind == "erased")
      gone.insert(event.op);
    if (kind != "moved")
      initialOperandHashes.erase(event.op);
    if (gone.contains(event.op))
      event.op = nullptr;
  }
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto first = initialOperandHashes.find(op);
        first != initialOperandHashes.end() && first->second != hashOfUses(op))
      add("modified", op);
  });
  return std::move(events);
}

} // namespace shapetools
