// A user's own dialects and passes: from IRDL, from plugins and from Python.
#include "python/convert.h"

#include "registry/definitions.h"
#include "registry/extensions.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {
namespace {

nb::tuple tupleOf(const OpenedPlugin &plugin) {
  return nb::make_tuple(toPython(plugin.name), toPython(plugin.dialects));
}

/// Definitions are never freed, so neither is `function`.
OpDefinition::Verifier verifierOf(nb::handle function) {
  if (function.is_none())
    return nullptr;
  return [function =
              function.inc_ref()](Operation *op) -> std::optional<std::string> {
    if (!PyGILState_Check())
      return "has a verifier in Python, which needs "
             "context.enable_multithreading(False)";
    // Printing an op verifies it, and a verifier may print its op.
    static thread_local bool isVerifying = false;
    if (isVerifying)
      return std::nullopt;
    llvm::SaveAndRestore within(isVerifying, true);
    try {
      return from<std::optional<std::string>>(function(toPython(op)));
    } catch (nb::python_error &error) {
      if (error.matches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
      return "was not verified, since its verifier was stopped";
    }
  };
}

OpDefinition definitionOf(nb::handle op) {
  auto arity = [&](const char *field) {
    auto [least, most] = from<std::pair<int64_t, int64_t>>(op.attr(field));
    return Arity{least, most};
  };
  using Names = std::vector<std::string>;
  return {from<std::string>(op.attr("name")),
          from<Names>(op.attr("traits")),
          arity("operands"),
          arity("results"),
          arity("regions"),
          from<Names>(op.attr("required_attributes")),
          verifierOf(op.attr("verify")),
          verifierOf(op.attr("verify_regions"))};
}

void definePythonOps(py::PyDialectRegistry &registry, std::string dialect,
                     nb::list ops) {
  std::vector<OpDefinition> definitions;
  for (nb::handle op : ops)
    definitions.push_back(definitionOf(op));
  defineOps(*unwrap(registry.get()), dialect, std::move(definitions));
}

} // namespace

void bindRegistry(nb::module_ &module) {
  module.def("share_mlir_symbols", shareMLIRSymbols)
      .def("load_irdl", converted(loadIRDL))
      .def("register_irdl",
           [](py::PyDialectRegistry &registry,
              std::vector<std::string> dialects, nb::bytes text) {
             registerIRDL(*unwrap(registry.get()), dialects,
                          bytesOf(text).str());
           })
      .def("load_dialect_plugin",
           [](py::PyDialectRegistry &registry, nb::bytes path) {
             return tupleOf(loadDialectPlugin(*unwrap(registry.get()),
                                              bytesOf(path).str()));
           })
      .def("load_pass_plugin",
           [](nb::bytes path) {
             return tupleOf(loadPassPlugin(bytesOf(path).str()));
           })
      .def("pass_names", passNames)
      .def("definable_traits", definableTraits)
      .def("define_ops", definePythonOps);
}

} // namespace shapetools
