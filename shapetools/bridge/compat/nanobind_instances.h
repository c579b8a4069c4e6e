// Every Python object of the bindings that is alive. The bindings keep no list
// of their handles, but nanobind has one.
#pragma once

#include <Python.h>

#include <vector>

namespace shapetools {

/// Borrowed references, without those objects that are being made or freed.
std::vector<PyObject *> liveInstances();

/// What `liveInstances` costs, in entries looked at.
size_t instanceTableSize();

} // namespace shapetools
