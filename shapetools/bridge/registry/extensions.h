// A user's own dialects and passes: from IRDL, or from mlir-opt's plugins.
#pragma once

#include "support/support.h"

#include <vector>

namespace shapetools {

/// Lets libraries that are opened later use this process's MLIR and LLVM.
void shareMLIRSymbols();

/// Defines the dialects of an IRDL module in its context.
void loadIRDL(Operation *module);

/// Has `registry` make `dialects` from `text`, which loadIRDL has accepted.
void registerIRDL(DialectRegistry &registry, ArrayRef<std::string> dialects,
                  std::string text);

struct OpenedPlugin {
  std::string name;
  /// Those that it registers, which may include some of upstream's.
  std::vector<std::string> dialects;
};

/// These two may abort on a faulty plugin, and cannot be undone.
OpenedPlugin loadDialectPlugin(DialectRegistry &registry, std::string path);
OpenedPlugin loadPassPlugin(std::string path);

/// The names of all passes and pipelines.
std::vector<std::string> passNames();

} // namespace shapetools
