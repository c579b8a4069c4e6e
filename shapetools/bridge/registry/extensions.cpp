#include "registry/extensions.h"

#include "compat/op_hooks.h"

#include "registry/definitions.h"
#include "support/parser.h"

#include "mlir-c/RegisterEverything.h"
#include "mlir/Dialect/IRDL/IRDLLoading.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SaveAndRestore.h"

#include <dlfcn.h>

namespace shapetools {
namespace {

template <typename Pointer> Dl_info libraryOf(Pointer *symbol) {
  Dl_info found = {};
  dladdr(reinterpret_cast<void *>(symbol), &found);
  return found;
}

std::string whyNotOpened(StringRef error) {
  StringRef symbol = error.split(": undefined symbol: ").second;
  if (symbol.empty())
    return error.str();
  return "undefined symbol: " + llvm::demangle(symbol.split(',').first);
}

/// Upstream's loader binds lazily, so a missing symbol would kill a later call.
template <typename Info>
Info openPlugin(const std::string &path, const char *entryName) {
  shareMLIRSymbols();
  void *plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!plugin)
    throw UsageError(whyNotOpened(dlerror()));
  void *entry = dlsym(plugin, entryName);
  if (!entry)
    throw UsageError("it does not define ", entryName);
  Info info = reinterpret_cast<Info (*)()>(entry)();
  if (info.apiVersion != MLIR_PLUGIN_API_VERSION)
    throw UsageError("it has version ", info.apiVersion,
                     " of the plugin API, and this MLIR has version ",
                     MLIR_PLUGIN_API_VERSION);
  return info;
}

/// Upstream's parser for these ops fails without a word.
ParseResult askForGenericForm(OpAsmParser &parser, OperationState &op) {
  return parser.emitError(parser.getNameLoc())
         << "comes from IRDL, and so has only the generic form: \"" << op.name
         << "\"(...) : (...) -> (...)";
}

LogicalResult defineDialects(ModuleOp module) {
  MLIRContext *context = module.getContext();
  SmallVector<StringRef> own, needed;
  module.walk([&](Operation *op) {
    if (op->getName().getStringRef() == "irdl.dialect")
      own.push_back(op->getAttrOfType<StringAttr>("sym_name"));
    else if (auto base = op->getAttrOfType<StringAttr>("base_name"))
      needed.push_back(base.getValue().drop_front().split('.').first);
  });
  // `irdl.base "!shape.size"` finds only the types of loaded dialects.
  for (StringRef dialect : needed)
    if (!llvm::is_contained(own, dialect))
      context->getOrLoadDialect(dialect);
  if (failed(irdl::loadDialects(module)))
    return failure();
  for (RegisteredOperationName op : context->getRegisteredOperations())
    if (llvm::is_contained(own, op.getDialectNamespace()))
      static_cast<DynamicOpDefinition *>(&implOf(op))
          ->setParseFn(askForGenericForm);
  for (StringRef dialect : own)
    applyDefinitions(context->getLoadedDialect(dialect));
  return success();
}

} // namespace

void shareMLIRSymbols() {
  // One library or many, by the build. Each brings those that it depends on.
  for (Dl_info library : {libraryOf(&mlirRegisterAllDialects),
                          libraryOf(&registerPass), libraryOf(&llvm::errs)})
    if (!library.dli_fname ||
        !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL))
      throw UsageError("the library that holds MLIR cannot be found");
}

void loadIRDL(Operation *module) {
  LocationAttr where;
  std::string error = errorFrom(
      module->getContext(),
      [&] { return defineDialects(cast<ModuleOp>(module)); }, &where);
  if (!error.empty())
    throw UsageError(placeOf(where ? Location(where) : module->getLoc()),
                     ": error: ", error);
}

void registerIRDL(DialectRegistry &registry, ArrayRef<std::string> dialects,
                  std::string text) {
  static TypeIDAllocator ids;
  auto shared = std::make_shared<std::string>(std::move(text));
  // Not insertDynamic: IRDL's loader makes the dialect object itself.
  for (const std::string &name : dialects)
    registry.insert(ids.allocate(), name, [name, shared](MLIRContext *context) {
      OwningOpRef<Operation *> module = parseModule(context, *shared, name);
      loadIRDL(*module);
      return context->getLoadedDialect(name);
    });
}

OpenedPlugin loadDialectPlugin(DialectRegistry &registry, std::string path) {
  auto info =
      openPlugin<DialectPluginLibraryInfo>(path, "mlirGetDialectPluginInfo");
  DialectRegistry added;
  info.registerDialectRegistryCallbacks(&added);
  OpenedPlugin opened{info.pluginName ? info.pluginName : "", {}};
  // Only a loaded dialect tells which class it is.
  MLIRContext before(registry, MLIRContext::Threading::DISABLED);
  MLIRContext alone(added, MLIRContext::Threading::DISABLED);
  for (StringRef name : added.getDialectNames()) {
    Dialect *known = before.getOrLoadDialect(name);
    if (known &&
        known->getTypeID() != alone.getOrLoadDialect(name)->getTypeID())
      throw UsageError("there is already a dialect '", name, "'");
    opened.dialects.push_back(name.str());
  }
  added.appendTo(registry);
  return opened;
}

OpenedPlugin loadPassPlugin(std::string path) {
  auto info = openPlugin<PassPluginLibraryInfo>(path, "mlirGetPassPluginInfo");
  info.registerPassRegistryCallbacks();
  return {info.pluginName ? info.pluginName : "", {}};
}

std::vector<std::string> passNames() {
  // The registry lists itself only as the values of a flag, and a flag lists
  // its values only while it has no name.
  StringRef flag = "shapetools-pass-names";
  PassNameCLParser parser(flag, "");
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(flag);
  option->removeArgument();
  llvm::SaveAndRestore nameless(option->ArgStr, StringRef());
  SmallVector<StringRef> names;
  option->getExtraOptionNames(names);
  return {names.begin(), names.end()};
}

} // namespace shapetools
