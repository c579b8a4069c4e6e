// The bindings' own classes, which are no stable interface. The bridge links
// their support library, since passing handles through capsules costs more than
// a whole pattern does. Only python/ includes this file.
#pragma once

// MLIR's headers may need assertions on, under which nanobind would check for
// the GIL at each change of a reference count.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define NDEBUG
#include <nanobind/nanobind.h>
#pragma pop_macro("NDEBUG")
#include <cassert>

#include "mlir/Bindings/Python/IRCore.h"

#include "mlir/CAPI/IR.h"
#include "llvm/Support/ThreadPool.h"

namespace shapetools {
namespace nb = nanobind;
namespace py = ::mlir::python::MLIR_BINDINGS_PYTHON_DOMAIN;

/// What a `with` block of the bindings has put on their stack: a context, and
/// an insertion point or a location.
using ContextEntry = py::PyThreadContextEntry;

// Private members. An explicit instantiation does not check access, but it does
// check names and types, so a change upstream stops the build here.
#define SHAPETOOLS_EXPOSE(accessor, Class, Member, member)                     \
  inline Member &accessor(py::Class &);                                        \
  template <Member py::Class::*pointer> struct Expose##Class##member {         \
    friend Member &accessor(py::Class &object) { return object.*pointer; }     \
  };                                                                           \
  template struct Expose##Class##member<&py::Class::member>;

SHAPETOOLS_EXPOSE(isValid, PyOperation, bool, valid)
SHAPETOOLS_EXPOSE(addressIn, PyOperation, MlirOperation, operation)
SHAPETOOLS_EXPOSE(addressIn, PyOperationIterator, MlirOperation, next)
SHAPETOOLS_EXPOSE(addressIn, PyBlockIterator, MlirBlock, next)
SHAPETOOLS_EXPOSE(addressIn, PyOpOperand, MlirOpOperand, opOperand)
SHAPETOOLS_EXPOSE(addressIn, PyOpOperandIterator, MlirOpOperand, opOperand)
SHAPETOOLS_EXPOSE(addressIn, PyValue, MlirValue, value)
SHAPETOOLS_EXPOSE(addressIn, PyBlockArgumentList, MlirBlock, block)
SHAPETOOLS_EXPOSE(ownerOf, PyOpAttributeMap, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyOpOperandList, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyOpResultList, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyOpSuccessors, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyRegionList, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyBlockArgumentList, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyBlockList, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyOperationIterator, py::PyOperationRef,
                  parentOperation)
SHAPETOOLS_EXPOSE(ownerOf, PyBlockIterator, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(ownerOf, PyRegionIterator, py::PyOperationRef, operation)
SHAPETOOLS_EXPOSE(indexIn, PyRegionIterator, intptr_t, nextIndex)
SHAPETOOLS_EXPOSE(ownerOf, PySymbolTable, py::PyOperationRef, operation)
#undef SHAPETOOLS_EXPOSE

inline nb::object viewOf(py::PyOperationRef &op, nb::handle type) {
  nb::object view = nb::inst_alloc(type);
  new (nb::inst_ptr<py::PyOpView>(view)) py::PyOpView(op.getObject());
  nb::inst_mark_ready(view);
  return view;
}

/// createOpView, without its two calls by name into Python.
inline nb::object viewOf(py::PyOperationRef op) {
  auto type = py::PyGlobals::get().lookupOperationClass(
      unwrap(op->get())->getName().getStringRef());
  return viewOf(op, type ? *type : nb::type<py::PyOpView>());
}

/// Points a handle elsewhere. The bindings' classes cannot be assigned to.
template <typename Handle, typename... Arguments>
void reassign(Handle &handle, Arguments &&...arguments) {
  std::destroy_at(&handle);
  new (&handle) Handle(std::forward<Arguments>(arguments)...);
}

/// Has `replacement` run when an object of the class dies. Gives the original.
template <typename Handle>
destructor replaceDestructor(destructor replacement) {
  auto *type = reinterpret_cast<PyTypeObject *>(nb::type<Handle>().ptr());
  return std::exchange(type->tp_dealloc, replacement);
}

/// For a fork, which has none of the old pool's threads. Destroying the old
/// pool would join them.
inline void renewThreadPool(mlir::MLIRContext *context) {
  new (&context->getThreadPool()) llvm::DefaultThreadPool();
}

} // namespace shapetools
