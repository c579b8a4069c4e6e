// What a conversion did, kept until it has succeeded. Upstream notifies its
// listener at times when the ops are unsafe to inspect.
#pragma once

#include "support/support.h"

#include "llvm/ADT/DenseSet.h"

#include <vector>

namespace shapetools {

struct Event {
  const char *kind;
  /// Empty for a block.
  std::optional<OperationName> name;
  Location location;
  /// Null if it no longer exists.
  Operation *op;
};

class Events {
public:
  explicit Events(Operation *scope);

  void add(const char *kind, Operation *op);
  void addForBlock(const char *kind);
  size_t size() const { return events.size(); }
  /// Forgets the work of a pattern that went on to decline.
  void truncate(size_t size) {
    events.erase(events.begin() + size, events.end());
  }
  /// Adds the changes of operands that the driver makes without notice.
  std::vector<Event> finish();

  /// To the driver, an erasure is a replacement with nothing.
  DenseSet<Operation *> merelyErased;

private:
  Operation *scope;
  std::vector<Event> events;
  DenseMap<Operation *, llvm::hash_code> initialOperandHashes;
};

} // namespace shapetools
