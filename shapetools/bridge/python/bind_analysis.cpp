// What the symbolic shape analysis asks of MLIR.
#include "python/preconditions.h"
#include "python/rule_call.h"

#include "analysis/formulas.h"
#include "analysis/order.h"
#include "mlir/IR/AsmState.h"
#include "support/queries.h"

namespace shapetools {
namespace {

/// It may outlive its run, and then is notified no more.
struct SharedTracker {
  std::shared_ptr<Tracker> tracker;
  Tracker *operator->() { return tracker.get(); }
};

nb::object tupleOf(const Formula &formula) {
  if (formula.operands.empty())
    return nb::make_tuple(formula.kind,
                          formula.value ? toPython(formula.value) : nb::none(),
                          formula.number);
  return nb::make_tuple(formula.kind, tupleOf(formula.operands[0]),
                        tupleOf(formula.operands[1]));
}

bool hasNews(SharedTracker &self) {
  if (Edits::running && Edits::running->editor)
    Edits::running->editor->reportEdits(*self.tracker);
  return self->hasChanges();
}

nb::object newsOf(SharedTracker &self) {
  if (!hasNews(self))
    return nb::none();
  Tracker::Changes news = self->takeChanges();
  return nb::make_tuple(news.erased, news.changed, news.inserted);
}

/// The text, and a list of each op that it shows with its line, from 0.
nb::tuple printWithLines(nb::handle target) {
  Operation *root = from<Operation *>(target);
  AsmState::LocationMap places;
  AsmState state(
      root,
      OpPrintingFlags().useLocalScope(root->getParentOp() ||
                                      OpPrintingFlags().shouldUseLocalScope()),
      &places);
  std::string text;
  llvm::raw_string_ostream stream(text);
  root->print(stream, state);
  nb::list lines;
  for (auto [op, place] : places)
    lines.append(nb::make_tuple(toPython(op), place.first - 1));
  return nb::make_tuple(toPython(text), lines);
}

/// Of the op that has this number, and another.
template <bool (*test)(Operation *, Operation *)>
bool compare(SharedTracker &self, int64_t number, nb::handle other) {
  Operation *op = self->op(number);
  return op && test(op, from<Operation *>(other));
}

} // namespace

void bindAnalysis(nb::module_ &module) {
  using Names = std::vector<std::string>;
  nb::class_<SharedTracker>(module, "Tracker")
      .def("__init__",
           [](SharedTracker *self, nb::handle scope, Names watched) {
             new (self) SharedTracker{
                 std::make_shared<Tracker>(from<Operation *>(scope), watched)};
           })
      .def_static("of_run",
                  [](Edits &edits, Names watched) {
                    auto tracker = edits.active().tracker(watched);
                    return tracker ? nb::cast(SharedTracker{tracker})
                                   : nb::none();
                  })
      .def("number",
           [](SharedTracker &self, nb::handle value) {
             return self->number(from<Value>(value));
           })
      .def("op_number",
           [](SharedTracker &self, nb::handle op) {
             return self->number(from<Operation *>(op));
           })
      .def("value",
           [](SharedTracker &self, int64_t number) {
             Value value = self->value(number);
             return value ? toPython(value) : nb::none();
           })
      .def("op", [](SharedTracker &self,
                    int64_t number) { return toPython(self->op(number)); })
      .def("type_number",
           [](SharedTracker &, nb::handle handle) {
             auto &value = require<py::PyValue>(handle, "a value");
             requireUnfreed(value);
             return reinterpret_cast<uintptr_t>(
                 unwrap(value.get()).getType().getAsOpaquePointer());
           })
      .def("isolated_parent",
           [](SharedTracker &self, nb::handle handle) {
             Operation *op = from<Operation *>(handle);
             do
               op = op->getParentOp();
             while (op && !isIsolated(op));
             return op ? std::optional(self->number(op)) : std::nullopt;
           })
      .def("news", newsOf)
      .def("is_current",
           [](SharedTracker &self, uint64_t epoch) {
             return epoch == rewriteEpoch && !hasNews(self);
           })
      .def("watched_in",
           [](SharedTracker &self, nb::handle op) {
             return self->watchedIn(from<Operation *>(op));
           })
      .def("users_of",
           [](SharedTracker &self, nb::handle symbol) {
             return self->usersOf(from<Operation *>(symbol));
           })
      .def("look_up",
           [](SharedTracker &self, nb::handle op, std::string name) {
             return toPython(self->lookUp(from<Operation *>(op), name));
           })
      .def("has_run_before", compare<hasRunBefore>)
      .def("is_at_or_after", compare<isAtOrAfter>);

  module.def("rewrite_epoch", [] { return rewriteEpoch; })
      .def("print_with_lines", printWithLines)
      .def("hoisting_point", converted(hoistingPoint))
      .def("next_with_effects", converted(nextWithEffects))
      .def("enclosing",
           [](nb::handle op, nb::tuple names, size_t limit) {
             nb::list found;
             for (nb::handle name : names)
               for (auto [parent, region] : enclosing(
                        from<Operation *>(op), nb::cast<const char *>(name),
                        limit - found.size()))
                 found.append(nb::make_tuple(toPython(parent), region));
             return found;
           })
      .def("formulas_of", [](nb::handle value) {
        nb::list formulas;
        for (const Formula &formula : formulasOf(from<Value>(value)))
          formulas.append(tupleOf(formula));
        return formulas;
      });
}

} // namespace shapetools
