// Python passes and named pipelines in upstream's pass registry.
#pragma once

#include "support/support.h"

#include <functional>
#include <vector>

namespace mlir {
class PassManager;
}

namespace shapetools {

/// Runs the pass on an op, and says whether it succeeded. It must not throw.
using PassBody = std::function<bool(Operation *)>;

struct PassDefinition {
  struct Option {
    std::string name, help, typeName, defaultText;
  };
  std::string name, description, origin;
  std::optional<std::string> anchor;
  /// Loaded before the pass runs. Nothing stands for all that are available.
  std::optional<std::vector<std::string>> dialects;
  std::vector<Option> options;
  /// From the text of each option. Throws a UsageError if one is bad.
  std::function<PassBody(std::vector<std::string>)> instantiate;
};

/// Defining a name again replaces what it stood for.
void definePass(PassDefinition definition);
void definePipeline(std::string name, std::string description,
                    std::string pipeline);

bool isPassOrPipeline(std::string name);
/// Where the Python pass of this name is defined, or the empty string.
StringRef originOfPass(StringRef name);

/// Whether the last Python pass on this thread returned without an error.
bool lastPythonPassReturned();

/// Gives every pass of `manager` an Activity.
void watchPasses(PassManager *manager);

} // namespace shapetools
