// Reading IR from memory, under the name of its file.
#pragma once

#include "support/support.h"

#include "llvm/Support/MemoryBuffer.h"

namespace shapetools {

/// A copy of `content`, aligned for the resource blobs of bytecode.
std::unique_ptr<llvm::MemoryBuffer> bufferOf(StringRef content, StringRef name);

/// The module, or a UsageError that holds the diagnostics as mlir-opt shows
/// them. A null character must follow `content`.
Operation *parseModule(MLIRContext *context, StringRef content, StringRef name);

/// The offset at which `text` first nests deeper than `limit`.
std::optional<size_t> findDeepNesting(StringRef text, size_t limit);

/// The same question for bytecode, which has to be read for the answer. Ask it
/// in a fork: the reader may overflow the stack, and the IR is never freed.
bool bytecodeNestsDeeper(MLIRContext *context, StringRef content, size_t limit);

/// Has the warnings and remarks that no handler takes printed, not dropped.
void printUnhandledDiagnostics(MLIRContext *context);

} // namespace shapetools
