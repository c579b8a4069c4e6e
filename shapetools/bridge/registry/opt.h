// Upstream's mlir-opt, flags and all, in this process.
#pragma once

#include "support/support.h"

#include <functional>
#include <map>
#include <vector>

namespace shapetools {

/// A flag's name, its help, and the name of its value, if it takes one.
using Flag = std::tuple<std::string, std::string, std::string>;
using FlagValues = std::map<std::string, std::vector<std::string>>;

/// Parses mlir-opt's flags and `extra`, once in a process. Gives the values of
/// `extra`, "o" and, unless none is needed, "input". Throws on wrong usage.
FlagValues parseOptFlags(std::vector<std::string> arguments,
                         std::string overview, std::vector<Flag> extra,
                         const DialectRegistry &dialects);

/// Whether LLVM has a flag that a pass of this name would collide with.
bool isLLVMFlag(std::string name);

struct OptResult {
  bool succeeded = false;
  /// Empty if it went to standard output.
  std::string output;
  std::string pipelineError;
};

/// What mlir-opt's own flags ask for.
struct OptSettings {
  std::string inputMarker, outputMarker;
  bool emitsBytecode, verifiesDiagnostics;
  std::optional<int64_t> bytecodeVersion;
  OpPrintingFlags printing;
};
OptSettings optSettings();

/// Where a run departs from those flags.
struct OptOverrides {
  bool toStandardOutput = false;
  bool allowUnregistered = false;
  /// The input is one chunk, and the output is its bytecode.
  bool isIntermediate = false;
  /// For bytecode, unless a flag gives one.
  std::optional<int64_t> bytecodeVersion;
};

/// `prepare` sees each chunk's context and pipeline, and must not throw.
OptResult runOpt(StringRef content, StringRef name,
                 const DialectRegistry &dialects, OptOverrides overrides,
                 std::function<void(MLIRContext *, std::string)> prepare);

} // namespace shapetools
