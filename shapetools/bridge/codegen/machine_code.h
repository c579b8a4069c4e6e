// What the bindings lack for machine code: CPUs, constants and stored objects.
#pragma once

#include "support/support.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm::orc {
class LLJIT;
}

namespace shapetools {

/// The name and the features, such as "+avx2", that the JIT compiles for.
std::pair<std::string, std::vector<std::string>> hostCpu();
/// Those of the host's architecture that run 64-bit code.
std::vector<std::string> cpuNames();
std::vector<std::string> cpuFeatures(std::string name);

/// The bytes of dense elements or of a resource, if each element has its own.
std::optional<ArrayRef<char>> rawElements(Attribute attribute);

/// An object file that ExecutionEngine has dumped, in memory again.
class LoadedObject {
public:
  LoadedObject(StringRef object,
               const std::map<std::string, uintptr_t> &symbols);
  ~LoadedObject();
  /// 0 if there is no such symbol, or the object cannot be linked.
  uintptr_t lookUp(StringRef name);

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace shapetools
