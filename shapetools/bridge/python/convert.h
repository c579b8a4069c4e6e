// Between the official bindings' objects and MLIR's C++ handles.
#pragma once

#include "compat/bindings.h"
#include "compat/pass_manager.h"
#include "support/unknown_ops.h"

#include "mlir/CAPI/IR.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/tuple.h>

namespace shapetools {

void bindAnalysis(nb::module_ &);
void bindBuilders(nb::module_ &);
void bindChecking(nb::module_ &);
void bindConversion(nb::module_ &);
void bindEdits(nb::module_ &);
void bindGuards(nb::module_ &);
void bindHelpers(nb::module_ &);
void bindLifetimes(nb::module_ &);
void bindNumbers(nb::module_ &);
void bindPreconditions(nb::module_ &);
void bindQueries(nb::module_ &);
void bindRegistry(nb::module_ &);
void bindGreedy(nb::module_ &);
void bindTools(nb::module_ &);
void bindRuntime(nb::module_ &);

/// The object as a T, or null if it is something else. Not `nb::try_cast`,
/// which compares the names of C++ types unless the class is exactly T.
template <typename T> T *as(nb::handle object) {
  static auto *type = reinterpret_cast<PyTypeObject *>(nb::type<T>().ptr());
  return PyObject_TypeCheck(object.ptr(), type) && nb::inst_ready(object)
             ? nb::inst_ptr<T>(object)
             : nullptr;
}

[[noreturn]] inline void reject(nb::handle object, const char *wanted) {
  throw UsageError("expected ", wanted, ", but got ",
                   object.is_none() ? "None" : nb::inst_name(object).c_str());
}

template <typename T> T &require(nb::handle object, const char *wanted) {
  if (T *pointer = as<T>(object))
    return *pointer;
  reject(object, wanted);
}

inline StringRef bytesOf(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

template <typename T> struct From {
  static T python(nb::handle object) {
    T value;
    if (!nb::try_cast(object, value))
      reject(object, nb::detail::make_caster<T>::Name.text);
    return value;
  }
};
template <typename T> T from(nb::handle object) {
  return From<T>::python(object);
}

template <> struct From<nb::handle> {
  static nb::handle python(nb::handle object) { return object; }
};

/// Builders return results, so a result stands for its op.
template <> struct From<Operation *> {
  static Operation *python(nb::handle object) {
    if (auto *op = as<py::PyOperationBase>(object))
      return unwrap(op->getOperation().get());
    if (auto *module = as<py::PyModule>(object))
      return unwrap(module->get());
    if (auto *value = as<py::PyValue>(object))
      if (Operation *op = unwrap(value->get()).getDefiningOp())
        return op;
    reject(object, "an op");
  }
};

/// As in the builders, an op stands for its only result.
template <> struct From<Value> {
  static Value python(nb::handle object) {
    if (auto *value = as<py::PyValue>(object))
      return unwrap(value->get());
    if (as<py::PyOperationBase>(object))
      if (auto *op = from<Operation *>(object); op->getNumResults() == 1)
        return op->getResult(0);
    reject(object, "a value");
  }
};

#define SHAPETOOLS_FROM_PYTHON(Handle, Wrapper, wanted)                        \
  template <> struct From<Handle> {                                            \
    static Handle python(nb::handle object) {                                  \
      return unwrap(require<py::Wrapper>(object, wanted).get());               \
    }                                                                          \
  };
SHAPETOOLS_FROM_PYTHON(Type, PyType, "a type")
SHAPETOOLS_FROM_PYTHON(Block *, PyBlock, "a block")
SHAPETOOLS_FROM_PYTHON(Region *, PyRegion, "a region")
SHAPETOOLS_FROM_PYTHON(Location, PyLocation, "a location")
SHAPETOOLS_FROM_PYTHON(MLIRContext *, PyMlirContext, "a context")
#undef SHAPETOOLS_FROM_PYTHON

template <typename T> struct From<std::optional<T>> {
  static std::optional<T> python(nb::handle object) {
    return object.is_none() ? std::optional<T>() : from<T>(object);
  }
};

template <typename T> struct From<std::vector<T>> {
  static std::vector<T> python(nb::handle object) {
    if (!nb::isinstance<nb::iterable>(object))
      reject(object, "a list");
    std::vector<T> items;
    for (nb::handle item : object)
      items.push_back(from<T>(item));
    return items;
  }
};

inline py::PyMlirContextRef refOf(MLIRContext *context) {
  return py::PyMlirContext::forContext(wrap(context));
}
inline py::PyOperationRef refOf(Operation *op) {
  return py::PyOperation::forOperation(refOf(op->getContext()), wrap(op));
}
inline py::PyBlock refOf(Block *block) {
  return {refOf(block->getParentOp()), wrap(block)};
}

/// In hexadecimal if it is wide, since Python limits decimal digits.
inline nb::object pythonInteger(const APInt &bits, bool isSigned) {
  if (isSigned && bits.getSignificantBits() <= 64)
    return nb::int_(bits.getSExtValue());
  if (!isSigned && bits.getActiveBits() <= 64)
    return nb::int_(bits.getZExtValue());
  return nb::steal(PyLong_FromString(llvm::toString(bits, 16, isSigned).c_str(),
                                     nullptr, 16));
}

template <typename T> nb::object toPython(T value) {
  return nb::cast(std::move(value));
}
/// IR can hold bytes that are not UTF-8.
inline nb::object toPython(const std::string &text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}
inline nb::object toPython(Operation *op) {
  return op ? viewOf(refOf(op)) : nb::none();
}
inline nb::object toPython(Block *block) { return nb::cast(refOf(block)); }
inline nb::object toPython(Value value) {
  Operation *owner = value.getDefiningOp();
  return py::PyValue(
             refOf(owner ? owner : value.getParentBlock()->getParentOp()),
             wrap(value))
      .maybeDownCast();
}
inline nb::object toPython(Type type) {
  return py::PyType(refOf(type.getContext()), wrap(type)).maybeDownCast();
}
inline nb::object toPython(Attribute attribute) {
  if (!attribute)
    return nb::none();
  return py::PyAttribute(refOf(attribute.getContext()), wrap(attribute))
      .maybeDownCast();
}
inline nb::object toPython(Location location) {
  return nb::cast(py::PyLocation(refOf(location.getContext()), wrap(location)));
}
template <typename T> nb::object toPython(std::vector<T> items) {
  nb::list list;
  for (T &item : items)
    list.append(toPython(item));
  return list;
}

/// Calls `function` with `arguments` converted to the types `Parameters`.
template <typename... Parameters, typename Function, size_t... Positions>
nb::object callConverted(Function function, const nb::args &arguments,
                         std::index_sequence<Positions...>) {
  if (arguments.size() != sizeof...(Parameters))
    throw nb::type_error("wrong number of arguments");
  auto call = [&] {
    return function(from<std::decay_t<Parameters>>(arguments[Positions])...);
  };
  if constexpr (std::is_void_v<decltype(call())>)
    return call(), nb::none();
  else
    return toPython(call());
}

/// A function of C++ handles, as one of Python objects.
template <typename Result, typename... Parameters>
auto converted(Result (*function)(Parameters...)) {
  return [function](nb::args arguments) {
    return callConverted<Parameters...>(
        function, arguments, std::index_sequence_for<Parameters...>());
  };
}

/// A field of a record from Python.
template <typename T> T field(nb::handle record, const char *name) {
  return from<T>(record.attr(name));
}

/// Makes the record of this class in records.py.
template <typename... Fields>
nb::object makeRecord(const char *type, Fields &&...fields) {
  return nb::module_::import_("shapetools.bridge.records")
      .attr(type)(std::forward<Fields>(fields)...);
}

inline nb::object usageErrorOf(const UsageError &error) {
  nb::object type =
      nb::module_::import_("shapetools.errors").attr(error.pythonClass);
  return type(toPython(std::string(error.what())));
}

} // namespace shapetools
