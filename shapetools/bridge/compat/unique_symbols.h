// GCC makes LLVM's inline constants STB_GNU_UNIQUE, and the loader then binds
// all libraries of a process to the first copy. If another LLVM came first, as
// torch-mlir's may, ours would take the names of libm's functions from the
// other's table, and compile calls to the wrong ones.
#pragma once

namespace shapetools {

/// Binds the library that holds `address` to its own tables of strings. Other
/// constants stay shared, since several libraries compare their addresses.
void useOwnStringTables(const void *address);

} // namespace shapetools
