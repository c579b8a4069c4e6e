// One call of one of upstream's helpers. Arguments and results are data of a
// few kinds, so that hundreds of helpers share one binding.
#pragma once

#include "support/support.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallBitVector.h"

#include <functional>
#include <variant>
#include <vector>

namespace shapetools::helpers {

struct Datum;
using List = std::vector<Datum>;
struct Tuple {
  List items;
};
/// A class, by its op's name or else by its own.
struct Kind {
  std::string name;
};
/// A member of one of Python's enums.
struct Member {
  std::string kind;
  int64_t number;
};
/// What no helper takes.
struct Foreign {};
using Function = std::function<Datum(List)>;

/// The first alternative is None.
struct Datum {
  std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string,
               Value, Type, Attribute, Operation *, Block *, Region *,
               OpOperand *, AffineMap, AffineExpr, APInt, APFloat,
               const llvm::fltSemantics *, llvm::SmallBitVector, List, Tuple,
               Kind, Member, Function, Foreign>
      held;

  template <typename T> const T *as() const { return std::get_if<T>(&held); }
  bool isNone() const { return held.index() == 0; }
};

class Call {
public:
  /// Each throws a UsageError if there is no such thing, or if it is not so.
  virtual MLIRContext *context() = 0;
  virtual Location loc() = 0;
  virtual OpBuilder &builder() = 0;
  virtual void prepareToBuild(StringRef op) = 0;
  virtual void requireValid(Operation *op) = 0;
  virtual void requireValidProducers() = 0;
  virtual void requireEditable(Operation *op) = 0;

  bool finish(Datum value) {
    result = std::move(value);
    return true;
  }
  bool refuse(int position) {
    misfit = std::max(misfit, position);
    return false;
  }

  List arguments;
  Datum result;
  /// The last argument at which some alternative had the wrong type.
  int misfit = -1;

protected:
  ~Call() = default;
};

/// One alternative of one overload. It gives false if the arguments do not fit.
struct Row {
  const char *name;
  int overload;
  bool (*run)(Call &);
};

/// The alternatives of an overload are neighbours.
ArrayRef<Row> rows();

} // namespace shapetools::helpers
