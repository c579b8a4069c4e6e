// Upstream's helpers: one function, which calls a row of helpers/table.cpp.
#include "python/lifetimes.h"
#include "python/preconditions.h"
#include "python/rule_call.h"

#include "helpers/call.h"

#include "mlir/CAPI/AffineExpr.h"
#include "mlir/CAPI/AffineMap.h"
#include "llvm/ADT/SetVector.h"

namespace shapetools {
namespace {
using helpers::Datum;

/// The Python classes of the data that the bindings have none for, by name.
PyObject *helperClasses;

/// What an object of such a class holds, in its `_box`.
struct Box {
  Datum datum;
};

nb::object boxed(const char *name, const Datum &datum) {
  auto *type = PyDict_GetItemString(helperClasses, name);
  nb::object object = nb::steal(PyType_GenericNew(
      reinterpret_cast<PyTypeObject *>(type), nullptr, nullptr));
  object.attr("_box") = Box{datum};
  return object;
}

nb::object pythonOf(const Datum &datum);

nb::list pythonOf(const helpers::List &items) {
  nb::list list;
  for (const Datum &item : items)
    list.append(pythonOf(item));
  return list;
}

nb::object pythonOf(const Datum &datum) {
  auto convert = [&](const auto &held) -> nb::object {
    using T = std::decay_t<decltype(held)>;
    if constexpr (llvm::is_one_of<T, bool, int64_t, uint64_t, double,
                                  std::string, Value, Type, Attribute,
                                  Operation *, Block *>::value)
      return toPython(held);
    else if constexpr (std::is_same_v<T, Region *>)
      return nb::cast(py::PyRegion(refOf(held->getParentOp()), wrap(held)));
    else if constexpr (std::is_same_v<T, OpOperand *>)
      return nb::cast(py::PyOpOperand(wrap(held)));
    else if constexpr (std::is_same_v<T, AffineMap>)
      return nb::cast(py::PyAffineMap(refOf(held.getContext()), wrap(held)));
    else if constexpr (std::is_same_v<T, AffineExpr>)
      return nb::cast(py::PyAffineExpr(refOf(held.getContext()), wrap(held)))
          .attr("maybe_downcast")();
    else if constexpr (std::is_same_v<T, APInt>)
      return boxed("APInt", datum);
    else if constexpr (std::is_same_v<T, APFloat>)
      return boxed("APFloat", datum);
    else if constexpr (std::is_same_v<T, const llvm::fltSemantics *>)
      return boxed("FltSemantics", datum);
    else if constexpr (std::is_same_v<T, llvm::SmallBitVector>)
      return boxed("SmallBitVector", datum);
    else if constexpr (std::is_same_v<T, helpers::List>)
      return pythonOf(held);
    else if constexpr (std::is_same_v<T, helpers::Tuple>)
      return nb::tuple(pythonOf(held.items));
    else if constexpr (std::is_same_v<T, helpers::Member>)
      return nb::handle(PyDict_GetItemString(helperClasses, held.kind.c_str()))(
          held.number);
    else
      return nb::none();
  };
  return std::visit(convert, datum.held);
}

void verifyAlone(Operation *op) {
  // Some verifiers read the parent without a test.
  if (!op->getParentOp() && !isa<ModuleOp>(op))
    throw UsageError(describe(op), " is in no block");
  std::string error = verifierError(op, /*recursively=*/false);
  if (!error.empty())
    throw UsageError(describe(op), " does not verify: ", error);
}

/// Helpers fold constants, compose affine ops, and see through casts and views.
bool isLookedInto(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return op->hasTrait<OpTrait::ConstantLike>() ||
         (!op->getNumRegions() &&
          llvm::is_contained({"affine", "memref", "tensor"}, dialect));
}

/// Two steps back, and along indices to the end. A verifier looks back too, so
/// the furthest op is first.
void verifyProducers(ValueRange values) {
  llvm::SetVector<Operation *> producers;
  auto add = [&](Value value) {
    Operation *op = value ? value.getDefiningOp() : nullptr;
    if (op && isLookedInto(op) && !isAsVerified(op))
      producers.insert(op);
  };
  llvm::for_each(values, add);
  for (size_t at = 0, direct = producers.size(); at < producers.size(); ++at)
    for (Value operand : producers[at]->getOperands())
      if (operand && (at < direct || operand.getType().isIndex()))
        add(operand);
  llvm::for_each(llvm::reverse(producers), verifyAlone);
}

/// An iterator would be spent by the first overload, and a set has no order.
bool isSequence(nb::handle object) {
  if (!isList(object) || PyAnySet_Check(object.ptr()) ||
      PyDict_Check(object.ptr()))
    return false;
  Py_ssize_t length = PyObject_Length(object.ptr());
  PyErr_Clear();
  return length >= 0 && length <= 1 << 24;
}

class PythonCall final : public helpers::Call, public OpBuilder::Listener {
public:
  explicit PythonCall(nb::handle given) {
    for (nb::handle argument : given)
      arguments.push_back(datumOf(argument, /*depth=*/0));
  }

  MLIRContext *context() override {
    if (!ofArguments && ContextEntry::getDefaultContext())
      ofArguments = unwrap(ContextEntry::getDefaultContext()->get());
    if (!ofArguments)
      throw UsageError("there is no context; call it inside `with context:`");
    return ofArguments;
  }

  Location loc() override {
    py::PyLocation *location = ContextEntry::getDefaultLocation();
    if (!location)
      throw UsageError("there is no location; call it inside `with location:`");
    return note(unwrap(location->get()));
  }

  OpBuilder &builder() override {
    return opBuilder ? *opBuilder : opBuilder.emplace(context(), this);
  }

  void prepareToBuild(StringRef op) override {
    py::PyInsertionPoint *point = ContextEntry::getDefaultInsertionPoint();
    if (!point)
      throw UsageError("it builds ops, and there is no insertion point");
    Block *block = blockToInsertIn(*point, loc().getContext());
    auto &anchor = point->getRefOperation();
    if (!anchor && block->mightHaveTerminator() &&
        block->back().hasTrait<OpTrait::IsTerminator>())
      throw UsageError("the insertion point is after a terminator");
    builder().setInsertionPoint(
        block, positionOf(block, anchor ? unwrap((*anchor)->get()) : nullptr));
    StringRef dialect = op.split('.').first;
    if (!context()->getLoadedDialect(dialect) &&
        !(mayReconfigureContexts() && context()->getOrLoadDialect(dialect)))
      throw UsageError("the dialect '", dialect, "' is not loaded");
  }

  void requireValid(Operation *op) override {
    if (isAsVerified(op))
      return;
    verifyProducers(op->getOperands());
    verifyAlone(op);
  }

  void requireValidProducers() override { verifyProducers(values); }

  void requireEditable(Operation *op) override {
    shapetools::requireEditable(op);
  }

private:
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    noteBuilt(toPython(op));
  }

  template <typename Handle> Handle note(Handle handle) {
    note(handle.getContext());
    return handle;
  }

  void note(MLIRContext *context) {
    if (ofArguments && ofArguments != context)
      throw UsageError("the arguments belong to different contexts");
    ofArguments = context;
  }

  template <typename Part> Part *noteInside(Part *part) {
    if (!part->getParentOp() || wasErased(part->getParentOp()))
      throw UsageError("the op around a block or a region has been erased");
    note(part->getParentOp()->getContext());
    return part;
  }

  OpOperand *noteOperand(OpOperand *operand) {
    Operation *owner = operand->getOwner();
    auto all = llvm::make_pointer_range(owner->getOpOperands());
    if (wasErased(owner) || !llvm::is_contained(all, operand))
      throw UsageError("the operand, or its op, has been erased");
    note(owner->getContext());
    return operand;
  }

  Datum datumOf(nb::handle object, int depth) {
    PyObject *raw = object.ptr();
    if (object.is_none())
      return {};
    if (PyBool_Check(raw))
      return {raw == Py_True};
    if (PyFloat_Check(raw))
      return {PyFloat_AS_DOUBLE(raw)};
    if (int64_t number; PyLong_CheckExact(raw) && nb::try_cast(object, number))
      return {number};
    if (auto *value = as<py::PyValue>(object))
      return {values.emplace_back(note(liveValue(*value)))};
    if (auto *handle = as<py::PyOperationBase>(object)) {
      Operation *op = liveOp(handle->getOperation());
      if (op->getNumResults() == 1)
        values.push_back(op->getResult(0));
      return note(op->getContext()), Datum{op};
    }
    if (auto *type = as<py::PyType>(object))
      return {note(unwrap(type->get()))};
    if (auto *attribute = as<py::PyAttribute>(object))
      return {note(unwrap(attribute->get()))};
    if (auto *map = as<py::PyAffineMap>(object))
      return {note(unwrap(map->get()))};
    if (auto *expr = as<py::PyAffineExpr>(object))
      return {note(unwrap(expr->get()))};
    if (auto *block = as<py::PyBlock>(object))
      return {noteInside(unwrap(block->get()))};
    if (auto *region = as<py::PyRegion>(object))
      return {noteInside(unwrap(region->get()))};
    if (auto *operand = as<py::PyOpOperand>(object))
      return {noteOperand(unwrap(addressIn(*operand)))};
    return datumOfPlain(object, depth);
  }

  Datum datumOfPlain(nb::handle object, int depth) {
    if (object.is_type())
      return {helpers::Kind{nb::cast<std::string>(nb::getattr(
          object, "OPERATION_NAME", nb::getattr(object, "__name__")))}};
    if (nb::hasattr(object.type(), "_box") && nb::hasattr(object, "_box"))
      return require<Box>(object.attr("_box"), "a number").datum;
    if (int64_t number;
        PyIndex_Check(object.ptr()) && nb::try_cast(object, number)) {
      if (!nb::hasattr(object, "_value_"))
        return {number};
      nb::object name = object.type().attr("__name__");
      PyDict_SetItem(helperClasses, name.ptr(), object.type().ptr());
      return {helpers::Member{nb::cast<std::string>(name), number}};
    }
    if (PyCallable_Check(object.ptr()))
      return {helpers::Function([this, object](helpers::List given) {
        return datumOf(object(*pythonOf(given)), /*depth=*/0);
      })};
    if (depth > 1 || !isSequence(object))
      return {helpers::Foreign()};
    helpers::List items;
    for (nb::handle item : object)
      items.push_back(datumOf(item, depth + 1));
    return {std::move(items)};
  }

  SmallVector<Value> values;
  MLIRContext *ofArguments = nullptr;
  std::optional<OpBuilder> opBuilder;
};

/// The first of its rows, or None if it has none.
nb::object findHelper(std::string name, int overload) {
  for (auto [number, row] : llvm::enumerate(helpers::rows()))
    if (row.overload == overload && name == row.name)
      return nb::int_(number);
  return nb::none();
}

/// The position of an argument of the wrong type, or None and the result.
nb::tuple callHelper(size_t number, nb::handle arguments) {
  ArrayRef<helpers::Row> rows = helpers::rows().drop_front(number);
  try {
    PythonCall call(arguments);
    for (const helpers::Row &row : rows) {
      if (row.overload != rows[0].overload ||
          StringRef(row.name) != rows[0].name)
        break;
      if (row.run(call))
        return nb::make_tuple(nb::none(), pythonOf(call.result));
    }
    return nb::make_tuple(call.misfit, nb::none());
  } catch (const UsageError &error) {
    StringRef name = rows[0].name;
    name.consume_back(".__new__");
    throw UsageError(name, ": ", error.what());
  }
}

} // namespace

void bindHelpers(nb::module_ &module) {
  helperClasses = PyDict_New();
  module.attr("helper_classes") = nb::borrow(helperClasses);
  nb::class_<Box>(module, "Box");
  module.def("find_helper", findHelper).def("call_helper", callHelper);
}

} // namespace shapetools
