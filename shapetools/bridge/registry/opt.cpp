#include "registry/opt.h"

#include "registry/passes.h"
#include "support/parser.h"

#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

namespace shapetools {
namespace cl = llvm::cl;

static DialectRegistry &optDialects() {
  static auto *registry = new DialectRegistry;
  return *registry;
}

bool isLLVMFlag(std::string name) {
  return cl::getRegisteredOptions().contains(name);
}

FlagValues parseOptFlags(std::vector<std::string> arguments,
                         std::string overview, std::vector<Flag> extra,
                         const DialectRegistry &dialects) {
  // The flags of LLVM's back ends would bury the help.
  for (auto &entry : cl::getRegisteredOptions())
    if (entry.second->getOptionHiddenFlag() == cl::NotHidden &&
        !entry.second->ArgStr.starts_with("help"))
      entry.second->setHiddenFlag(cl::Hidden);

  // LLVM keeps pointers to its options, their texts and the arguments.
  static cl::OptionCategory category("shapetools options");
  static cl::opt<std::string> input(cl::Positional, cl::desc("[FILE]"),
                                    cl::init("-"));
  static cl::opt<std::string> output("o", cl::desc("Output file"),
                                     cl::value_desc("file"), cl::init("-"),
                                     cl::cat(category));
  dialects.appendTo(optDialects());
  registerCLIOptions("shapetools opt", optDialects());
  std::map<std::string, cl::list<std::string> *> options;
  for (auto &[name, help, value] : *new std::vector<Flag>(std::move(extra))) {
    // --stop-after is also LLVM's flag, and --irdl-file is mlir-opt's.
    if (cl::Option *taken = cl::getRegisteredOptions().lookup(name))
      taken->removeArgument();
    options[name] = new cl::list<std::string>(
        StringRef(name), cl::desc(help), cl::value_desc(value),
        value.empty() ? cl::ValueDisallowed : cl::ValueRequired,
        cl::cat(category));
  }

  std::vector<const char *> argv{"shapetools opt"};
  for (const std::string &argument : *new std::vector(std::move(arguments)))
    argv.push_back(argument.c_str());
  std::string errors;
  llvm::raw_string_ostream stream(errors);
  if (!cl::ParseCommandLineOptions(argv.size(), argv.data(), overview, &stream))
    throw UsageError(StringRef(errors).rtrim());

  FlagValues values{{"o", {output}}};
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (!config.shouldListPasses() && !config.shouldShowDialects())
    values["input"] = {input};
  for (auto &[name, option] : options)
    if (!option->empty())
      values[name] = {option->begin(), option->end()};
  return values;
}

OptSettings optSettings() {
  const auto config = MlirOptMainConfig::createFromCLOptions();
  return {config.inputSplitMarker().str(), config.outputSplitMarker().str(),
          config.shouldEmitBytecode(),     config.shouldVerifyDiagnostics(),
          config.bytecodeVersionToEmit(),  OpPrintingFlags()};
}

OptResult runOpt(StringRef content, StringRef name,
                 const DialectRegistry &dialects, OptOverrides overrides,
                 std::function<void(MLIRContext *, std::string)> prepare) {
  OptResult result;
  const auto stock = MlirOptMainConfig::createFromCLOptions();
  auto config = stock;
  // Reading the input may have added to them.
  dialects.appendTo(optDialects());
  if (overrides.allowUnregistered)
    config.allowUnregisteredDialects(true);
  if (overrides.isIntermediate)
    config.splitInputFile("").emitBytecode(true);
  if (overrides.bytecodeVersion && config.shouldEmitBytecode() &&
      !config.bytecodeVersionToEmit())
    config.setEmitBytecodeVersion(*overrides.bytecodeVersion);
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    MLIRContext *context = manager.getContext();
    result.pipelineError =
        errorFrom(context, [&] { return stock.setupPassPipeline(manager); });
    if (!result.pipelineError.empty())
      return failure();
    mlirRegisterAllLLVMTranslations(wrap(context));
    watchPasses(&manager);
    std::string pipeline;
    llvm::raw_string_ostream stream(pipeline);
    manager.printAsTextualPipeline(stream);
    prepare(context, pipeline);
    return success();
  });

  llvm::raw_string_ostream collected(result.output);
  raw_ostream &output = overrides.toStandardOutput
                            ? static_cast<raw_ostream &>(llvm::outs())
                            : collected;
  result.succeeded = succeeded(
      MlirOptMain(output, bufferOf(content, name), optDialects(), config));
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    throw UsageError("cannot write to standard output: ", error.message());
  }
  return result;
}

} // namespace shapetools
