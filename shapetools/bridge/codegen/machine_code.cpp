#include "codegen/machine_code.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

namespace shapetools {
namespace {

std::unique_ptr<llvm::MCSubtargetInfo> subtargetFor(StringRef cpu) {
  llvm::InitializeNativeTarget();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target)
    throw UsageError(error);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target->createMCSubtargetInfo(triple, cpu, ""));
}

void throwIfFailed(llvm::Error error) {
  if (error)
    throw UsageError(llvm::toString(std::move(error)));
}

} // namespace

std::pair<std::string, std::vector<std::string>> hostCpu() {
  std::vector<std::string> features;
  for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
    features.push_back((isPresent ? "+" : "-") + name.str());
  llvm::sort(features);
  return {llvm::sys::getHostCPUName().str(), features};
}

std::vector<std::string> cpuNames() {
  std::vector<std::string> names;
  auto generic = subtargetFor("");
  for (const auto &cpu : generic->getAllProcessorDescriptions())
    if (!generic->getTargetTriple().isX86() ||
        llvm::is_contained(cpuFeatures(cpu.Key), "+64bit"))
      names.push_back(cpu.Key);
  return names;
}

std::vector<std::string> cpuFeatures(std::string name) {
  std::vector<std::string> features;
  for (const auto &feature : subtargetFor(name)->getEnabledProcessorFeatures())
    features.push_back(std::string("+") + feature.Key);
  return features;
}

std::optional<ArrayRef<char>> rawElements(Attribute attribute) {
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    bytes = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    bytes = resource.getData();
  else
    return std::nullopt;
  ShapedType type = cast<ElementsAttr>(attribute).getShapedType();
  if (!type.getElementType().isIntOrFloat())
    return std::nullopt;
  uint64_t width = type.getElementTypeBitWidth();
  if (!llvm::is_contained({8u, 16u, 32u, 64u}, width) ||
      bytes.size() != width / 8 * type.getNumElements())
    return std::nullopt;
  return bytes;
}

LoadedObject::LoadedObject(StringRef object,
                           const std::map<std::string, uintptr_t> &symbols) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto made = llvm::orc::LLJITBuilder().create();
  throwIfFailed(made.takeError());
  jit = std::move(*made);
  jit->getExecutionSession().setErrorReporter(llvm::consumeError);
  llvm::orc::SymbolMap given;
  for (const auto &[name, address] : symbols)
    given[jit->mangleAndIntern(name)] = {llvm::orc::ExecutorAddr(address),
                                         llvm::JITSymbolFlags::Exported};
  throwIfFailed(jit->getMainJITDylib().define(
      llvm::orc::absoluteSymbols(std::move(given))));
  throwIfFailed(
      jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
}

LoadedObject::~LoadedObject() = default;

uintptr_t LoadedObject::lookUp(StringRef name) {
  auto address = llvm::expectedToOptional(jit->lookup(name));
  return address ? address->getValue() : 0;
}

} // namespace shapetools
