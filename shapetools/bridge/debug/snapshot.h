// What changed in the IR since it was last looked at, whoever changed it.
#pragma once

#include "debug/line_printer.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

#include <vector>

namespace shapetools {

class Snapshot {
public:
  /// Keeping `text` costs a print of each op that changes. Unless it is to be
  /// `exact`, large IR is looked at only where a rewriter has given notice.
  Snapshot(bool text, bool exact) : keepsText(text), isExact(exact) {}

  struct Changes {
    /// An op's line before and after. One is empty if it is new or gone.
    std::vector<std::pair<std::string, std::string>> lines;
    /// The first change of which no rewriter gave notice.
    std::string unannounced;
    bool any = false;
  };

  /// Starts afresh on the IR around `op`. If it is not `listening`, no notices
  /// will come.
  void start(Operation *op, bool listening);
  void listenFromNowOn() { isListening = true; }
  Changes update();
  std::string verify() const { return verifierError(top); }

  enum Notice { Modified, Inserted, Erased };
  /// A rewriter gave notice of a change to `op`.
  void notify(Operation *op, Notice notice);
  bool wasNotifiedAtAll() const { return !notices.empty(); }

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
  /// The op is null if it is gone.
  struct Change {
    size_t position;
    Operation *op;
    std::string before;
  };

  bool wasNotifiedOf(Operation *op) const;
  std::vector<Change> compareAll(std::string &unannounced);
  std::vector<Change> compareNotified();
  void compare(Operation *op, std::vector<Change> &changed);
  size_t positionOfNew(Operation *op) const;

  bool keepsText, isExact;
  bool isListening = false;
  /// It has been since before the last update, so no notice was missed.
  bool missedNoNotice = false;
  /// The top-level op, and as much of it as is compared.
  Operation *top = nullptr, *watched = nullptr;
  size_t visit = 0;
  DenseMap<Operation *, Entry> entries;
  /// The last notice of each op, but an insertion outweighs a modification.
  llvm::MapVector<Operation *, Notice> notices;
  LinePrinter printer;
};

} // namespace shapetools
