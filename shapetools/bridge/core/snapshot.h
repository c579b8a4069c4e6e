// What changed in the IR since it was last looked at, whoever changed it.
#pragma once

#include "support.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

#include <vector>

namespace shapetools {

class Snapshot {
public:
  /// Keeping `text` costs a print of each op that changes.
  explicit Snapshot(bool text) : keepsText(text) {}

  struct Changes {
    /// An op's line before and after. One is empty if it is new or gone.
    std::vector<std::pair<std::string, std::string>> lines;
    /// The first change of which no rewriter gave notice.
    std::string unannounced;
    bool any = false;
  };

  /// Starts afresh on the top-level op around `op`.
  void start(Operation *op);
  Changes update();
  std::string verify() const { return verifierError(top); }

  /// A rewriter gave notice of a change to `op`.
  void hear(Operation *op) { heard.insert(op); }
  bool hasHeardAnything() const { return !heard.empty(); }

  /// Ops that a conversion has replaced, but keeps in the IR for a rollback.
  DenseSet<Operation *> hidden;

private:
  struct Entry {
    llvm::hash_code hash;
    size_t position, visit;
    OperationName name;
    std::string line;
    bool isHidden = false;
  };
  bool wasHeard(Operation *op) const;
  std::string print(Operation *op, AsmState &state);

  bool keepsText;
  Operation *top = nullptr;
  size_t visit = 0;
  DenseMap<Operation *, Entry> entries;
  DenseSet<Operation *> heard;
  /// Values keep their first name, or every diff would renumber the function.
  DenseMap<Value, std::string> names;
  DenseMap<Operation *, llvm::StringSet<>> takenNames;
};

} // namespace shapetools
