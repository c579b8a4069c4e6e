// Parsing, diagnostics, passes and mlir-opt.
#include "python/convert.h"
#include "python/lifetimes.h"

#include "debug/crash_handler.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"
#include "registry/opt.h"
#include "registry/passes.h"
#include "support/parser.h"

namespace shapetools {
namespace {

/// The pass manager copies passes on any thread, which must not touch Python.
std::shared_ptr<nb::object> share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object *last) {
            nb::gil_scoped_acquire gil;
            delete last;
          }};
}

/// The bindings' own way aborts if a pass emits an error and still succeeds.
/// Gives whether it succeeded, and the location and text of errors and notes.
nb::tuple runPasses(MlirPassManager handle, nb::handle target) {
  auto *manager = static_cast<PassManager *>(handle.ptr);
  Operation *op = from<Operation *>(target);
  std::vector<std::tuple<Location, const char *, std::string>> diagnostics;
  ScopedDiagnosticHandler handler(op->getContext(), [&](Diagnostic &error) {
    if (error.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    diagnostics.emplace_back(error.getLocation(), "error", error.str());
    for (Diagnostic &note : error.getNotes())
      diagnostics.emplace_back(note.getLocation(), "note", note.str());
    return success();
  });
  bool passed = succeeded(manager->run(op));
  ++rewriteEpoch;
  nb::list messages;
  for (auto &[location, kind, text] : diagnostics)
    messages.append(nb::make_tuple(toPython(location), kind, toPython(text)));
  return nb::make_tuple(passed, messages);
}

PassBody bodyOf(nb::object function) {
  return [function = share(std::move(function))](Operation *op) {
    nb::gil_scoped_acquire gil;
    Location location = op->getLoc();
    py::PyOperationRef handle = refOf(op);
    RunningPass running(op);
    bool succeeded = false;
    try {
      succeeded = nb::cast<bool>((*function)(handle.getObject()));
    } catch (const std::exception &error) {
      emitError(location) << error.what();
    }
    return succeeded;
  };
}

void definePythonPass(
    std::string name, std::string description, std::string origin,
    std::optional<std::string> anchor,
    std::optional<std::vector<std::string>> dialects,
    std::vector<std::tuple<std::string, std::string, std::string, std::string>>
        options,
    nb::callable instantiate) {
  PassDefinition definition{name,     description, origin, anchor,
                            dialects, {},          {}};
  for (auto &[option, help, type, text] : options)
    definition.options.push_back({option, help, type, text});
  definition.instantiate = [name, instantiate = share(instantiate)](
                               std::vector<std::string> values) {
    if (!PyGILState_Check())
      throw UsageError("the Python pass '", name,
                       "' needs context.enable_multithreading(False)");
    try {
      return bodyOf((*instantiate)(toPython(values)));
    } catch (const nb::python_error &error) {
      throw UsageError(nb::str(error.value()).c_str());
    }
  };
  definePass(std::move(definition));
}

nb::dict pythonOptSettings() {
  OptSettings settings = optSettings();
  const OpPrintingFlags &printing = settings.printing;
  nb::dict all, asmFlags;
  asmFlags["print_generic_op_form"] = printing.shouldPrintGenericOpForm();
  asmFlags["enable_debug_info"] = printing.shouldPrintDebugInfo();
  asmFlags["use_local_scope"] = printing.shouldUseLocalScope();
  asmFlags["large_elements_limit"] = printing.getLargeElementsAttrLimit();
  asmFlags["large_resource_limit"] = printing.getLargeResourceStringLimit();
  all["printing"] = asmFlags;
  all["input_marker"] = toPython(settings.inputMarker);
  all["output_marker"] = toPython(settings.outputMarker);
  all["emits_bytecode"] = settings.emitsBytecode;
  all["bytecode_version"] = settings.bytecodeVersion;
  all["verifies_diagnostics"] = settings.verifiesDiagnostics;
  return all;
}

nb::tuple runPythonOpt(nb::bytes content, nb::bytes name,
                       py::PyDialectRegistry &dialects, nb::callable prepare,
                       bool toStandardOutput, bool allowUnregistered,
                       bool isIntermediate,
                       std::optional<int64_t> bytecodeVersion) {
  std::exception_ptr thrown;
  OptResult result = runOpt(
      bytesOf(content), bytesOf(name), *unwrap(dialects.get()),
      {toStandardOutput, allowUnregistered, isIntermediate, bytecodeVersion},
      [&](MLIRContext *context, std::string pipeline) {
        try {
          prepare(refOf(context).getObject(), toPython(pipeline));
        } catch (const std::exception &) {
          thrown = std::current_exception();
        }
      });
  if (thrown)
    std::rethrow_exception(thrown);
  return nb::make_tuple(result.succeeded,
                        nb::bytes(result.output.data(), result.output.size()),
                        toPython(result.pipelineError));
}

nb::dict parseFlags(std::vector<nb::bytes> arguments, std::string overview,
                    std::vector<Flag> extra, py::PyDialectRegistry &dialects) {
  std::vector<std::string> raw;
  for (const nb::bytes &argument : arguments)
    raw.push_back(bytesOf(argument).str());
  nb::dict parsed;
  for (auto &[name, values] :
       parseOptFlags(raw, overview, extra, *unwrap(dialects.get()))) {
    nb::list list;
    for (const std::string &value : values)
      list.append(nb::steal(PyUnicode_DecodeFSDefault(value.c_str())));
    parsed[name.c_str()] = list;
  }
  return parsed;
}

} // namespace

void bindTools(nb::module_ &module) {
  using namespace nb::literals;
  module
      .def("parse_module",
           [](nb::handle context, nb::bytes content, nb::bytes name) {
             Operation *op = parseModule(from<MLIRContext *>(context),
                                         bytesOf(content), bytesOf(name));
             return py::PyModule::forModule(mlirModuleFromOperation(wrap(op)))
                 .releaseObject();
           })
      .def("find_deep_nesting",
           [](nb::bytes text, size_t limit) {
             return findDeepNesting(bytesOf(text), limit);
           })
      .def("bytecode_nests_deeper",
           [](nb::handle context, nb::bytes content, size_t limit) {
             return bytecodeNestsDeeper(from<MLIRContext *>(context),
                                        bytesOf(content), limit);
           })
      .def("print_unhandled_diagnostics", converted(printUnhandledDiagnostics))
      .def("emit_warning", converted(+[](Location at, std::string message) {
             emitWarning(at) << message;
           }))
      .def("emit_remark", converted(+[](Location at, std::string message) {
             emitRemark(at) << message;
           }))
      .def("is_multithreaded", converted(+[](MLIRContext *context) {
             return context->isMultithreadingEnabled();
           }))
      .def("may_reconfigure_contexts", mayReconfigureContexts)
      .def("allows_unknown_ops", converted(allowsUnknownOps))
      .def("dialects_in",
           [](py::PyDialectRegistry &registry) {
             auto names = unwrap(registry.get())->getDialectNames();
             return std::vector<std::string>(names.begin(), names.end());
           })
      .def("define_pass", definePythonPass, "name"_a, "description"_a,
           "origin"_a, "anchor"_a.none(), "dialects"_a.none(), "options"_a,
           "instantiate"_a)
      .def("define_pipeline", definePipeline)
      .def("is_pass_or_pipeline", isPassOrPipeline)
      .def("is_llvm_flag", isLLVMFlag)
      .def("watch_passes",
           [](MlirPassManager handle) {
             watchPasses(static_cast<PassManager *>(handle.ptr));
           })
      .def("run_passes", runPasses)
      .def("arm_crash_handler", armCrashHandler)
      .def("disarm_crash_handler", disarmCrashHandler)
      .def("exit_on_interrupt_outside_python", exitOnInterruptOutsidePython)
      .def("parse_opt_flags", parseFlags)
      .def("opt_settings", pythonOptSettings)
      .def("run_opt", runPythonOpt, "content"_a, "name"_a, "dialects"_a,
           "prepare"_a, "to_standard_output"_a = false,
           "allow_unregistered"_a = false, "is_intermediate"_a = false,
           "bytecode_version"_a.none() = nb::none());
}

} // namespace shapetools
