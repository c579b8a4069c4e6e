// Lets an analysis in Python keep results while a driver rewrites. It knows
// values and ops by numbers, which unlike addresses are never used twice.
#pragma once

#include "support/support.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

#include <vector>

namespace shapetools {

class Tracker : public RewriterBase::Listener {
public:
  /// New ops are reported only if they have one of the `watched` names.
  Tracker(Operation *scope, std::vector<std::string> watched);

  int64_t number(Value value);
  int64_t number(Operation *op) { return numberOfNonArgument(op); }
  /// Both are null once it has been erased.
  Value value(int64_t number);
  Operation *op(int64_t number) const;

  struct Changes {
    std::vector<int64_t> erased, changed, inserted;
  };
  bool hasChanges() const {
    return !news.erased.empty() || !news.changed.empty() ||
           !news.inserted.empty();
  }
  /// When an op changes, its results and block arguments count as changed too.
  Changes takeChanges() { return std::exchange(news, {}); }

  /// The watched ops in `parent`, in order, but for those in isolated ops.
  std::vector<int64_t> watchedIn(Operation *parent);
  /// Each op that names `symbol`, or nothing if some are out of the scope. A
  /// user that is added later counts as a change of `symbol`.
  std::optional<std::vector<int64_t>> usersOf(Operation *symbol);

  /// As `SymbolTable::lookupNearestSymbolFrom`, but without a search each time.
  Operation *lookUp(Operation *from, StringRef name);

  void notifyOperationInserted(Operation *, OpBuilder::InsertPoint) override;
  void notifyOperationModified(Operation *) override;
  void notifyOperationErased(Operation *) override;

private:
  int64_t numberOf(void *address);
  int64_t numberOfNonArgument(void *address);
  void noteChange(void *address);
  void forget(void *address);
  void noteSymbolUses(Operation *op);

  Operation *const scope;
  SmallVector<OperationName> watched;
  DenseMap<void *, int64_t> numbers;
  std::vector<void *> addresses;
  /// Nobody is told when an argument of a block is erased, so each is looked
  /// for in the op that it belonged to.
  DenseMap<int64_t, int64_t> owners;
  /// Where each argument was at first, which is where it is looked for first.
  DenseMap<int64_t, unsigned> positions;
  DenseMap<Operation *, SmallVector<int64_t>> argumentsOf;
  Changes news;

  struct Users {
    llvm::SetVector<int64_t> ops;
    SmallVector<int64_t, 1> askedFor;
  };
  /// By the last part of the name. It is made on first use.
  std::optional<DenseMap<StringAttr, Users>> symbolUsers;
  /// For each symbol table, its symbols as they were at the first look-up.
  DenseMap<int64_t, DenseMap<StringAttr, int64_t>> symbolTables;
};

} // namespace shapetools
