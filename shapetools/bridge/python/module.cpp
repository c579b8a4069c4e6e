#include "convert.h"

using namespace shapetools;

NB_MODULE(_native, module) {
  if (!nb::type<py::PyOperation>().is_valid())
    throw nb::import_error(
        "shapetools was built with another nanobind ABI than the MLIR "
        "bindings; reinstall it with the versions that its pyproject.toml "
        "pins");
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Mistake &mistake) {
          nb::object error = usageErrorOf(mistake);
          PyErr_SetObject(error.type().ptr(), error.ptr());
        }
      });
  bindQueries(module);
  bindEdits(module);
  bindRewriting(module);
  bindAnalysis(module);
  bindConversion(module);
  bindTools(module);
  bindRunning(module);
}
