// How a precondition gets in front of a function, and the preconditions on
// handles.
#include "python/preconditions.h"

#include "compat/bindings.h"
#include "python/lifetimes.h"
#include "python/rule_call.h"

#include "mlir/CAPI/AffineExpr.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/SymbolTable.h"

#include <structmember.h>

namespace shapetools {

nb::handle OfficialCall::operator[](size_t position) const {
  return position < size_t(PyVectorcall_NARGS(countAndFlags))
             ? arguments[position]
             : Py_None;
}

nb::handle OfficialCall::get(size_t position, const Keyword &keyword) const {
  size_t count = PyVectorcall_NARGS(countAndFlags);
  if (position < count)
    return arguments[position];
  for (Py_ssize_t at = 0; keywords && at < PyTuple_GET_SIZE(keywords); ++at) {
    PyObject *name = PyTuple_GET_ITEM(keywords, at);
    if (name == keyword.name || (!PyUnicode_CHECK_INTERNED(name) &&
                                 !PyUnicode_Compare(name, keyword.name)))
      return arguments[count + at];
  }
  return Py_None;
}

ArrayRef<PyObject *> OfficialCall::all() const {
  return {arguments, size_t(PyVectorcall_NARGS(countAndFlags) +
                            (keywords ? PyTuple_GET_SIZE(keywords) : 0))};
}

nb::object OfficialCall::proceed() const {
  PyObject *result =
      PyObject_Vectorcall(official, arguments, countAndFlags, keywords);
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

void requireAttributeName(nb::handle name) {
  if (PyUnicode_Check(name.ptr()) && !PyUnicode_GET_LENGTH(name.ptr()))
    throw UsageError("the name of an attribute cannot be empty");
}

Operation *liveOp(py::PyOperation &handle) {
  if (!isValid(handle) || wasErased(unwrap(addressIn(handle))))
    throw UsageError("this op has been erased");
  return unwrap(addressIn(handle));
}

/// An argument is spared, as its block may have been moved out in time.
void requireUnfreed(py::PyValue &value) {
  if (!isValid(*value.getParentOperation().get()) &&
      dynamic_cast<py::PyOpResult *>(&value))
    throw UsageError(
        "this value is the result of an op that has been erased; in "
        "a pattern, a handle is good for one call");
}

Value liveValue(py::PyValue &handle) {
  requireUnfreed(handle);
  Value value = unwrap(handle.get());
  if (wasErased(holderOf(value)))
    throw UsageError("this value has been erased");
  return value;
}

namespace {

/// No C++ exception may unwind through CPython.
template <typename Function> PyObject *catching(Function function) noexcept {
  try {
    return function();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const UsageError &mistake) {
    nb::object error = usageErrorOf(mistake);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

/// A function with a precondition. nanobind's dispatch would cost more than the
/// precondition.
struct CheckedFunction {
  PyObject header;
  vectorcallfunc entry;
  PyObject *official;
  Precondition precondition;
  /// In place of `precondition`, one in Python. It raises or returns.
  PyObject *check;

  static PyObject *call(PyObject *object, PyObject *const *arguments,
                        size_t count, PyObject *keywords) {
    auto *self = reinterpret_cast<CheckedFunction *>(object);
    if (self->precondition)
      return catching([&] {
        return self->precondition({self->official, arguments, count, keywords})
            .release()
            .ptr();
      });
    if (auto *none =
            PyObject_Vectorcall(self->check, arguments, count, keywords))
      Py_DECREF(none);
    else if (PyErr_ExceptionMatches(PyExc_TypeError))
      PyErr_Clear(); // The official function has the better words for that.
    else
      return nullptr;
    return PyObject_Vectorcall(self->official, arguments, count, keywords);
  }

  static PyObject *bind(PyObject *self, PyObject *object, PyObject *) {
    return object ? PyMethod_New(self, object) : Py_NewRef(self);
  }

  /// For `help` and `inspect`.
  static PyObject *attribute(PyObject *self, PyObject *name) {
    return PyObject_GetAttr(reinterpret_cast<CheckedFunction *>(self)->official,
                            name);
  }

  static PyTypeObject *makeType() {
    static PyMemberDef members[] = {{"__vectorcalloffset__", T_PYSSIZET,
                                     offsetof(CheckedFunction, entry), READONLY,
                                     nullptr},
                                    {}};
    PyType_Slot slots[] = {{Py_tp_call, (void *)PyVectorcall_Call},
                           {Py_tp_descr_get, (void *)bind},
                           {Py_tp_getattro, (void *)attribute},
                           {Py_tp_members, members},
                           {}};
    PyType_Spec spec = {
        "shapetools.CheckedFunction", sizeof(CheckedFunction), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL |
            Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_IMMUTABLETYPE |
            Py_TPFLAGS_DISALLOW_INSTANTIATION,
        slots};
    return reinterpret_cast<PyTypeObject *>(PyType_FromSpec(&spec));
  }
};

class OneContext {
public:
  void add(nb::handle object, bool isItem = false) {
    PyObject *raw = object.ptr();
    if (object.is_none() || PyLong_Check(raw) || PyUnicode_Check(raw))
      return;
    if (PyList_Check(raw) || PyTuple_Check(raw)) {
      if (!isItem)
        for (nb::handle item : object)
          add(item, /*isItem=*/true);
    } else if (PyDict_Check(raw)) {
      for (auto [name, item] : nb::borrow<nb::dict>(object))
        requireAttributeName(name), add(item, /*isItem=*/true);
    } else if (addPart<py::PyType>(object, "a type") ||
               addPart<py::PyAttribute>(object, "an attribute")) {
      return;
    } else if (auto *value = as<py::PyValue>(object)) {
      add(liveValue(*value).getContext(), "a value");
    } else if (auto *op = as<py::PyOperationBase>(object)) {
      add(liveOp(op->getOperation())->getContext(), "an op");
    } else if (auto *block = as<py::PyBlock>(object)) {
      add(unwrap(block->get())->getParentOp(), "a block");
    } else if (auto *context = as<py::PyMlirContext>(object)) {
      add(unwrap(context->get()), "the `context`");
    } else {
      addPart<py::PyLocation>(object, "a location") ||
          addPart<py::PyAffineExpr>(object, "an affine expression") ||
          addPart<py::PyAffineMap>(object, "an affine map") || addOwner(object);
    }
  }

  void add(MLIRContext *other, const char *what) {
    if (!context)
      context = other, first = what;
    else if (other != context)
      throw UsageError(
          what, " belongs to another context than ", first,
          "; make both in one, as inside `with op.context:`, or give "
          "`parse` the other's `context=`");
  }

private:
  void add(Operation *holder, const char *what) {
    if (wasErased(holder))
      throw UsageError("the op around ", what, " has been erased");
    add(holder->getContext(), what);
  }

  template <typename T> bool addPart(nb::handle object, const char *what) {
    T *part = as<T>(object);
    if (part)
      add(unwrap(part->getContext()->get()), what);
    return part;
  }

  bool addOwner(nb::handle object) {
    if (auto *attributes = as<py::PyOpAttributeMap>(object))
      add(ownerOf(*attributes).getObject());
    else if (auto *operands = as<py::PyOpOperandList>(object))
      add(ownerOf(*operands).getObject());
    else if (auto *successors = as<py::PyOpSuccessors>(object))
      add(ownerOf(*successors).getObject());
    else if (auto *table = as<py::PySymbolTable>(object))
      add(ownerOf(*table).getObject());
    else if (auto *blocks = as<py::PyBlockList>(object))
      add(ownerOf(*blocks).getObject());
    else if (auto *region = as<py::PyRegion>(object))
      add(unwrap(region->get())->getParentOp(), "a region");
    return true;
  }

  MLIRContext *context = nullptr;
  const char *first = nullptr;
};

nb::object inOneContext(const OfficialCall &call) {
  requireOneContext(call);
  return call.proceed();
}

/// For a function that makes its result in the current context, by default.
nb::object inCurrentContext(const OfficialCall &call) {
  OneContext all;
  auto *current = py::PyThreadContextEntry::getDefaultContext();
  if (current && llvm::none_of(call.all(), as<py::PyMlirContext>))
    all.add(unwrap(current->get()), "the current one");
  for (PyObject *argument : call.all())
    all.add(argument);
  return call.proceed();
}

nb::object settingAttribute(const OfficialCall &call) {
  requireAttributeName(call[1]);
  return inOneContext(call);
}

/// A named attribute and a pass manager do not hold their context.
nb::object gettingAttribute(const OfficialCall &call) {
  nb::object found = call.proceed();
  if (!PyUnicode_Check(call[1].ptr()) && as<py::PyNamedAttribute>(found))
    nb::detail::keep_alive(found.ptr(), call[0].ptr());
  return found;
}

nb::object makingManager(const OfficialCall &call) {
  nb::object made = call.proceed();
  nb::handle manager = made.is_none() ? call[0] : nb::handle(made);
  MLIRContext *context =
      unwrap(nb::cast<MlirPassManager>(manager))->getContext();
  nb::detail::keep_alive(manager.ptr(), refOf(context).getObject().ptr());
  return made;
}

/// Nor does a context hold the pool that it is given.
nb::object settingPool(const OfficialCall &call) {
  nb::object none = call.proceed();
  nb::detail::keep_alive(call[0].ptr(), call.all().back());
  return none;
}

nb::object readingValue(const OfficialCall &call) {
  if (auto *value = as<py::PyValue>(call[0]))
    requireUnfreed(*value);
  return call.proceed();
}

/// Rules ask for the same few types all the time, and the bindings make two
/// objects for each answer.
nb::object readingType(const OfficialCall &call) {
  auto *value = as<py::PyValue>(call[0]);
  Edits *edits = Edits::running;
  if (!value || !edits ||
      value->getParentOperation()->getContext().get() !=
          edits->handles.context->get())
    return readingValue(call);
  requireUnfreed(*value);
  Type type = unwrap(value->get()).getType();
  if (nb::object known = edits->types.lookup(type))
    return known;
  nb::object made = call.proceed();
  return edits->types[type] = made;
}

/// The lists keep the length that they were made with, and are indexed through
/// slots from which nothing may be thrown.
template <typename List, size_t (*lengthNow)(List &)> struct CheckedList {
  static void requireCurrent(PyObject *object) {
    List &list = *nb::inst_ptr<List>(object);
    ownerOf(list)->checkValid();
    intptr_t last = list.startIndex + (list.length - 1) * list.step;
    if (list.length &&
        size_t(std::max(list.startIndex, last)) >= lengthNow(list))
      throw UsageError(
          "this list is older than an edit that shortened it; get it "
          "from its op or block again");
  }

  static void install() {
    auto *type = reinterpret_cast<PyHeapTypeObject *>(nb::type<List>().ptr());
    static ssizeargfunc item = type->as_sequence.sq_item;
    static binaryfunc subscript = type->as_mapping.mp_subscript;
    type->as_sequence.sq_item = [](PyObject *list, Py_ssize_t index) {
      return catching([&] { return requireCurrent(list), item(list, index); });
    };
    type->as_mapping.mp_subscript = [](PyObject *list, PyObject *key) {
      return catching(
          [&] { return requireCurrent(list), subscript(list, key); });
    };
  }
};

template <typename List> Operation *opOfList(List &list) {
  return unwrap(addressIn(*ownerOf(list).get()));
}
size_t countOperands(py::PyOpOperandList &list) {
  return opOfList(list)->getNumOperands();
}
size_t countResults(py::PyOpResultList &list) {
  return opOfList(list)->getNumResults();
}
size_t countRegions(py::PyRegionList &list) {
  return opOfList(list)->getNumRegions();
}
size_t countSuccessors(py::PyOpSuccessors &list) {
  return opOfList(list)->getNumSuccessors();
}
size_t countArguments(py::PyBlockArgumentList &list) {
  return unwrap(addressIn(list))->getNumArguments();
}

std::optional<std::string> repeatedSymbol(Operation *table) {
  DenseSet<StringAttr> names;
  for (Operation &op : table->getRegion(0).front())
    if (auto name =
            op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
      if (!names.insert(name).second)
        return name.str();
  return std::nullopt;
}

bool usesOuterValues(Operation *outermost) {
  auto visit = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!outermost->isAncestor(holderOf(operand)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return outermost->getNumSuccessors() ||
         outermost->walk(visit).wasInterrupted();
}

/// How many dimensions and symbols a map of these expressions must have.
std::pair<unsigned, unsigned> inputsNeeded(nb::iterable expressions) {
  unsigned dims = 0, symbols = 0;
  for (nb::handle item : expressions)
    if (auto *expression = as<py::PyAffineExpr>(item))
      unwrap(expression->get()).walk([&](AffineExpr part) {
        if (auto dim = dyn_cast<AffineDimExpr>(part))
          dims = std::max(dims, dim.getPosition() + 1);
        if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
          symbols = std::max(symbols, symbol.getPosition() + 1);
      });
  return {dims, symbols};
}

Precondition preconditionNamed(StringRef name) {
  static const Preconditions families[] = {
      {{"one_context", inOneContext},
       {"current_context", inCurrentContext},
       {"set_attribute", settingAttribute},
       {"get_attribute", gettingAttribute},
       {"make_manager", makingManager},
       {"set_pool", settingPool},
       {"read_type", readingType},
       {"read_value", readingValue}},
      builderPreconditions(),
      editPreconditions(),
      iteratorPreconditions(),
      numberPreconditions()};
  for (const Preconditions &family : families)
    for (auto [known, precondition] : family)
      if (known == name)
        return precondition;
  throw UsageError("there is no precondition '", name, "'");
}

/// It lasts as long as the process does.
nb::object withPrecondition(nb::object official, nb::object check) {
  static PyTypeObject *type = CheckedFunction::makeType();
  Precondition precondition =
      nb::isinstance<nb::str>(check)
          ? preconditionNamed(nb::borrow<nb::str>(check).c_str())
          : nullptr;
  auto *function = PyObject_New(CheckedFunction, type);
  function->entry = CheckedFunction::call;
  function->official = official.release().ptr();
  function->precondition = precondition;
  function->check = check.release().ptr();
  return nb::steal(&function->header);
}

} // namespace

void requireOneContext(const OfficialCall &call) {
  OneContext all;
  for (PyObject *argument : call.all())
    all.add(argument);
}

void bindPreconditions(nb::module_ &module) {
  module.def("with_precondition", withPrecondition)
      .def("is_memref_layout",
           [](py::PyAttribute &attribute) {
             return isa<MemRefLayoutAttrInterface>(unwrap(attribute.get()));
           })
      .def("uses_outer_values", converted(usesOuterValues))
      .def("inputs_needed", inputsNeeded)
      .def("repeated_symbol", converted(repeatedSymbol))
      // nanobind's short cut for making an instance goes past `__init__`.
      .def("construct_through_init",
           [](nb::type_object type) {
             reinterpret_cast<PyTypeObject *>(type.ptr())->tp_vectorcall =
                 nullptr;
           })
      .def("check_lists", [] {
        CheckedList<py::PyOpOperandList, countOperands>::install();
        CheckedList<py::PyOpResultList, countResults>::install();
        CheckedList<py::PyRegionList, countRegions>::install();
        CheckedList<py::PyOpSuccessors, countSuccessors>::install();
        CheckedList<py::PyBlockArgumentList, countArguments>::install();
      });
}

} // namespace shapetools
