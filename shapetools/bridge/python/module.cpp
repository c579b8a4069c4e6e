#include "python/convert.h"

#include "compat/unique_symbols.h"

using namespace shapetools;

NB_MODULE(_native, module) {
  if (!nb::type<py::PyOperation>().is_valid())
    throw nb::import_error(
        (std::string("the bindings have another nanobind ABI than its own, ") +
         nb::detail::abi_tag())
            .c_str());
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *) {
        try {
          std::rethrow_exception(thrown);
        } catch (const UsageError &mistake) {
          nb::object error = usageErrorOf(mistake);
          PyErr_SetObject(error.type().ptr(), error.ptr());
        }
      });
  useOwnStringTables(reinterpret_cast<const void *>(&llvm::errs));
  bindBuilders(module);
  bindPreconditions(module);
  bindLifetimes(module);
  bindNumbers(module);
  bindQueries(module);
  bindEdits(module);
  bindGuards(module);
  bindHelpers(module);
  bindGreedy(module);
  bindAnalysis(module);
  bindConversion(module);
  bindRegistry(module);
  bindTools(module);
  bindChecking(module);
  bindRuntime(module);
}
