// Checks in front of the calls of the official bindings that would abort, read
// freed memory or truncate. ir/preconditions.py says which call gets which.
// Those in C++ are on a hot path, or need to see what Python cannot.
#pragma once

#include "python/convert.h"

namespace shapetools {

/// The name of a parameter.
struct Keyword {
  explicit Keyword(const char *text) : name(PyUnicode_InternFromString(text)) {}
  PyObject *const name;
};

/// A call of an official function, which has yet to be made.
struct OfficialCall {
  /// The argument, or None. A method's object is at position 0.
  nb::handle operator[](size_t position) const;
  nb::handle get(size_t position, const Keyword &keyword) const;
  ArrayRef<PyObject *> all() const;
  nb::object proceed() const;

  PyObject *official;
  PyObject *const *arguments;
  size_t countAndFlags;
  PyObject *keywords;
};

/// It proceeds, or throws, or does the work itself. Arguments of the wrong
/// class are left for the official function to refuse. It gives null if it has
/// set Python's error itself.
using Precondition = nb::object (*)(const OfficialCall &);
using Preconditions = std::vector<std::pair<StringRef, Precondition>>;

Preconditions builderPreconditions();
Preconditions editPreconditions();
Preconditions iteratorPreconditions();
Preconditions numberPreconditions();

/// Throws unless all IR among the arguments is alive, and of one context.
void requireOneContext(const OfficialCall &call);

void requireAttributeName(nb::handle name);

/// Throws if `value` is the result of an op whose handle is no longer valid.
void requireUnfreed(py::PyValue &value);

/// These throw if it has been erased.
Operation *liveOp(py::PyOperation &handle);
Value liveValue(py::PyValue &handle);

/// The block of `point`, in which an op of `context` can be inserted.
Block *blockToInsertIn(py::PyInsertionPoint &point, MLIRContext *context);

/// Throws if the running rule has not announced an edit of `op`.
void requireEditable(Operation *op);

/// Whether `op` is as it was when the running rule was called, and so verifies.
bool isAsVerified(Operation *op);

/// Tells the running rule, if there is one, that it has built `op`.
void noteBuilt(nb::handle op);

} // namespace shapetools
