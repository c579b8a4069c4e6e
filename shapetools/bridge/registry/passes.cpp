#include "registry/passes.h"

#include "support/unknown_ops.h"

#include "compat/pass_manager.h"
#include "debug/crash_handler.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SaveAndRestore.h"

#include <deque>

namespace shapetools {
namespace {

using Definition = std::shared_ptr<const PassDefinition>;

// Never destroyed: that would happen after Python has gone.
auto &definitions = *new llvm::StringMap<Definition>;
thread_local bool lastReturned = false;

class PythonPass : public Pass {
public:
  PythonPass(TypeID id, Definition shared)
      : Pass(id, shared->anchor), definition(std::move(shared)) {
    // All are text to upstream; Python converts them, with better messages.
    for (const auto &option : definition->options)
      options.emplace_back(*this, option.name, llvm::cl::desc(option.help),
                           llvm::cl::value_desc(option.typeName),
                           llvm::cl::init(option.defaultText),
                           llvm::cl::ValueOptional);
  }

  StringRef getName() const override { return definition->name; }
  StringRef getArgument() const override { return definition->name; }
  StringRef getDescription() const override { return definition->description; }

  LogicalResult initializeOptions(
      StringRef text,
      function_ref<LogicalResult(const Twine &)> onError) override {
    if (failed(Pass::initializeOptions(text, onError)))
      return failure();
    try {
      body = definition->instantiate({options.begin(), options.end()});
      return success();
    } catch (const std::exception &error) {
      return onError(Twine(error.what()) + "\n");
    }
  }

private:
  bool canScheduleOn(RegisteredOperationName op) const override {
    return !definition->anchor || op.getStringRef() == *definition->anchor;
  }

  std::unique_ptr<Pass> clonePass() const override {
    auto copy = std::make_unique<PythonPass>(getTypeID(), definition);
    copy->body = body;
    return copy;
  }

  void runOnOperation() override {
    MLIRContext &context = getContext();
    lastReturned = false;
    // Not checked in `initialize`, where a failure leaves the context unusable.
    if (context.isMultithreadingEnabled()) {
      emitError(getOperation()->getLoc())
          << "the Python pass '" << getName()
          << "' would wait for the GIL for ever on another thread; use "
             "shapetools.run_pipeline, or call "
             "context.enable_multithreading(False) first";
      return signalPassFailure();
    }
    Activity activity("pass", getName(), definition->origin, getOperation());
    PassManagerSuspended suspended(&context);
    if (!mayReconfigure)
      mayReconfigure = mayReconfigureContexts();
    if (*mayReconfigure)
      loadDialects(context);
    UnknownOps tolerated(*mayReconfigure ? &context : nullptr,
                         UnknownOps::Tolerated);
    lastReturned = body(getOperation());
    if (!lastReturned)
      signalPassFailure();
  }

  // Not through getDependentDialects, which would change what the stock passes
  // of the same pipeline do.
  void loadDialects(MLIRContext &context) {
    if (!definition->dialects)
      return context.loadAllAvailableDialects();
    for (StringRef dialect : *definition->dialects)
      context.getOrLoadDialect(dialect);
  }

  Definition definition;
  std::deque<Option<std::string>> options;
  PassBody body;
  std::optional<bool> mayReconfigure;
};

} // namespace

void definePass(PassDefinition definition) {
  std::string name = definition.name;
  bool isNew = !definitions.contains(name);
  definitions[name] = std::make_shared<PassDefinition>(std::move(definition));
  static TypeIDAllocator ids; // One class, but each pass needs its own id.
  if (isNew)
    registerPass([id = ids.allocate(), name] {
      return std::make_unique<PythonPass>(id, definitions.lookup(name));
    });
}

void definePipeline(std::string name, std::string description,
                    std::string pipeline) {
  struct Pipeline {
    std::string text;
    bool expanding = false;
  };
  static llvm::StringMap<Pipeline> pipelines;
  auto [found, isNew] = pipelines.try_emplace(name);
  Pipeline *entry = &found->second;
  entry->text = std::move(pipeline);
  if (!isNew)
    return;
  auto expand = [entry, name](OpPassManager &manager, StringRef options,
                              auto onError) -> LogicalResult {
    if (!options.trim().empty())
      return onError("the pipeline '" + name + "' takes no options\n");
    if (entry->expanding)
      return onError("the pipeline '" + name + "' contains itself\n");
    llvm::SaveAndRestore expanding(entry->expanding, true);
    std::string error;
    llvm::raw_string_ostream stream(error);
    if (succeeded(parsePassPipeline(entry->text, manager, stream)))
      return success();
    return onError("in the pipeline '" + name + "': " + error);
  };
  registerPassPipeline(name, description, expand,
                       [](auto visit) { visit(detail::PassOptions()); });
}

bool isPassOrPipeline(std::string name) {
  return PassInfo::lookup(name) || PassPipelineInfo::lookup(name);
}

StringRef originOfPass(StringRef name) {
  auto found = definitions.find(name);
  return found == definitions.end() ? StringRef() : found->second->origin;
}

bool lastPythonPassReturned() { return lastReturned; }

} // namespace shapetools
