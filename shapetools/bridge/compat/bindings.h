// The private members of the bindings' classes that we need. Access is
// not checked in an explicit instantiation, but names and types are.
#pragma once

#include "python/convert.h"

namespace shapetools {

#define SHAPETOOLS_EXPOSE(accessor, Class, Member, member)                     \
  inline Member &accessor(py::Class &);                                        \
  template <Member py::Class::*pointer> struct Expose##Class##member {         \
    friend Member &accessor(py::Class &object) { return object.*pointer; }     \
  };                                                                           \
  template struct Expose##Class##member<&py::Class::member>;

SHAPETOOLS_EXPOSE(isValid, PyOperation, bool, valid)
SHAPETOOLS_EXPOSE(addressIn, PyOperation, MlirOperation, operation)
SHAPETOOLS_EXPOSE(addressIn, PyOperationIterator, MlirOperation, next)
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
SHAPETOOLS_EXPOSE(ownerOf, PySymbolTable, py::PyOperationRef, operation)
#undef SHAPETOOLS_EXPOSE

} // namespace shapetools
