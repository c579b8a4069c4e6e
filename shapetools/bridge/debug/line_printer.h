// Prints an op as one line of a diff. Values keep their first name, or every
// diff would renumber the function.
#pragma once

#include "support/support.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringMap.h"

namespace shapetools {

/// The op within which the values of `op` are named.
Operation *namingScopeOf(Operation *op);

class LinePrinter {
public:
  /// `state` has numbered the naming scope. In the `first` print of the IR,
  /// sibling regions reuse names, since that is what the user sees.
  std::string print(Operation *op, AsmState &state, bool first);
  /// At a cost that does not grow with the function around `op`.
  std::string printAlone(Operation *op, const OpPrintingFlags &flags);

  /// Its results are new, though they may be where others were.
  void forget(Operation *op);

private:
  /// Each name that is taken, and the last suffix that has been tried on it.
  using Taken = llvm::StringMap<unsigned>;
  using Renaming = llvm::StringMap<std::string>;

  std::string nameOf(Value value, StringRef proposed, Taken &taken, bool first);
  void rename(Value value, Value shown, AsmState &state, Taken &taken,
              bool first, Renaming &renaming);

  DenseMap<Value, std::string> names;
  DenseMap<Block *, size_t> blockNumbers;
  DenseMap<Region *, size_t> blockCounts;
  DenseMap<Operation *, Taken> takenNames;
};

} // namespace shapetools
