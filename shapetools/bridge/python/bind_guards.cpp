// The guards on upstream's rules, which Python defines.
#include "python/rule_call.h"

#include "registry/guard_hooks.h"

namespace shapetools {

Prefilter prefilterOf(nb::handle object) {
  if (object.is_none())
    return {};
  Prefilter prefilter;
  prefilter.kind =
      static_cast<Prefilter::Kind>(from<int>(nb::int_(object.attr("_kind"))));
  for (nb::handle part : object.attr("_parts"))
    prefilter.parts.push_back(prefilterOf(part));
  prefilter.names = from<std::vector<std::string>>(object.attr("_names"));
  prefilter.position = from<std::optional<unsigned>>(object.attr("_position"));
  prefilter.range =
      from<std::optional<std::pair<int64_t, int64_t>>>(object.attr("_range"));
  return prefilter;
}

namespace {

std::vector<Guard> guardsOf(nb::handle list) {
  std::vector<Guard> guards;
  for (nb::handle guard : list) {
    auto objects = [function =
                        nb::object(guard.attr("objects"))](Operation *op) {
      nb::gil_scoped_acquire gil;
      return from<bool>(
          callAt(op->getLoc(), [&] { return function(toPython(op)); }));
    };
    guards.push_back({prefilterOf(guard.attr("only_if")), objects,
                      field<std::string>(guard, "reason")});
  }
  return guards;
}

OpGuards loadGuards(nb::handle load, StringRef op) {
  nb::gil_scoped_acquire gil;
  nb::object given = load(toPython(op.str()));
  OpGuards guards{guardsOf(given.attr("folder")), {}};
  for (auto [name, list] : nb::cast<nb::dict>(given.attr("patterns")))
    guards.patterns[from<std::string>(name)] = guardsOf(list);
  return guards;
}

struct PythonEnforcement {
  Enforcement enforcement;
  Enforcement *outer = nullptr;
};

} // namespace

void bindGuards(nb::module_ &module) {
  nb::class_<GuardTable>(module, "GuardTable")
      .def("__init__", [](GuardTable *self, nb::object load) {
        new (self)
            GuardTable([=](StringRef op) { return loadGuards(load, op); });
      });
  nb::class_<PythonEnforcement>(module, "Enforcement")
      .def(
          "__init__",
          [](PythonEnforcement *self, GuardTable &table, nb::object onError) {
            auto fail = [=](std::exception_ptr thrown) {
              nb::gil_scoped_acquire gil;
              reportFailure(onError, thrown);
            };
            new (self) PythonEnforcement{{table, fail}};
          },
          nb::keep_alive<1, 2>())
      .def("__enter__",
           [](PythonEnforcement &self) {
             self.outer =
                 std::exchange(Enforcement::current, &self.enforcement);
           })
      .def("__exit__", [](PythonEnforcement &self, nb::args) {
        Enforcement::current = self.outer;
      });
  module.def("hook_guards", converted(hookGuards));
}

} // namespace shapetools
