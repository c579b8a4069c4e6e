#include "python/natives.h"

#include "upstream/stock_passes.h"

namespace shapetools {
namespace {

struct GreedyEdits : Edits {};

bool applyRule(nb::handle function, bool isFolder, nb::handle rewriter,
               Edits &edits, GreedyTransaction &transaction) {
  nb::object returned = callRule(edits, transaction, [&](nb::handle op) {
    return isFolder ? function(op) : function(op, rewriter);
  });
  bool applied;
  if (returned.is_none())
    applied = isFolder ? transaction.finishFold(std::nullopt)
                       : transaction.finishPattern(std::nullopt);
  else
    applied =
        isFolder
            ? transaction.finishFold(foldResultsOf(returned, transaction.root))
            : transaction.finishPattern(replacementOf(returned));
  if (applied)
    releaseRoot(edits, transaction.isErased(transaction.root));
  else
    releaseDiscarded(edits);
  return applied;
}

/// Rules compiled for one context, which it keeps alive.
struct PythonDriver {
  PythonDriver(nb::handle context, nb::list rules, UpstreamSelection selection)
      : context(nb::borrow(context)) {
    std::vector<PythonRule> specs;
    for (nb::handle rule : rules) {
      bool isFolder = field<bool>(rule, "is_folder");
      functions.emplace_back(rule.attr("function"), isFolder);
      patterns.emplace_back(rule.attr("pdl"));
      specs.push_back(
          {field<std::string>(rule, "name"), field<std::string>(rule, "origin"),
           field<std::optional<std::vector<std::string>>>(rule, "roots"),
           field<int>(rule, "benefit"), isFolder,
           pdlSourceOf(patterns.back())});
      if (nb::object code = rule.attr("compiled"); !code.is_none())
        specs.back().compiled = {reinterpret_cast<JitRuntime::Function>(
                                     field<uintptr_t>(code, "address")),
                                 field<bool>(code, "is_local")};
      if (nb::object onlyIf = rule.attr("only_if"); !onlyIf.is_none())
        specs.back().onlyIf = prefilterOf(onlyIf);
    }
    driver.emplace(from<MLIRContext *>(context), std::move(specs),
                   std::move(selection));
  }

  nb::dict run(nb::handle scope, nb::handle config, nb::handle rewriter,
               GreedyEdits &edits, nb::callable onError, nb::object monitor) {
    RunOptions options;
    options.walk = field<bool>(config, "walk");
    options.topDown = field<bool>(config, "top_down");
    options.cseConstants = field<bool>(config, "cse_constants");
    options.foldRemarks = field<bool>(config, "fold_remarks");
    options.regionSimplification = field<int>(config, "region_simplification");
    options.maxIterations = field<int64_t>(config, "max_iterations");
    options.maxRewrites = field<int64_t>(config, "max_rewrites");
    options.call = [&](size_t rule, GreedyTransaction &transaction) {
      auto &[function, isFolder] = functions[rule];
      return applyRule(function, isFolder, rewriter, edits, transaction);
    };
    for (nb::handle pdl : patterns)
      options.natives.push_back(nativeCallsOf(pdl, rewriter, edits));
    options.poll = pollSignals;
    options.fail = [&](std::exception_ptr thrown) {
      reportFailure(onError, thrown);
    };
    if (!monitor.is_none())
      options.observer = observerOf(monitor);

    if (mayReconfigureContexts())
      edits.reconfigurable = from<MLIRContext *>(context);
    UnknownOps refused(edits.reconfigurable, UnknownOps::Refused);
    RunResult result = driver->run(from<Operation *>(scope), options);
    nb::list counts;
    for (auto &[rule, name, count] : result.counts)
      counts.append(makeRecord("RuleCount", rule, name, count.tried,
                               count.applied, count.seconds));
    nb::dict report;
    report["counts"] = counts;
    report["converged"] = result.converged;
    report["changed"] = result.changed;
    report["symbol_editors"] = result.symbolEditors;
    report["culprits"] = result.culprits;
    report["location"] =
        result.location ? toPython(*result.location) : nb::none();
    report["op_name"] = toPython(result.opName);
    report["op_text"] = toPython(result.opText);
    return report;
  }

  nb::object context;
  std::vector<std::pair<nb::object, bool>> functions;
  /// The source of each rule that is a PDL pattern.
  std::vector<nb::object> patterns;
  std::optional<Driver> driver;
};

} // namespace

void bindGreedy(nb::module_ &module) {
  using namespace nb::literals;
  nb::class_<GreedyEdits, Edits>(module, "GreedyEdits")
      .def(nb::init<>())
      .def("replace",
           [](Edits &edits, nb::args given) {
             edits.active<GreedyTransaction>().replace(
                 from<Operation *>(given[0]), replacementOf(given[1]));
           })
      .def("replace_uses", edit(&GreedyTransaction::replaceUses))
      .def("inline_block", [](Edits &edits, nb::args given) {
        auto [block, anchor] = placeOfPoint(given[1]);
        edits.active<GreedyTransaction>().inlineBlock(
            from<Block *>(given[0]), block, anchor, from<Values>(given[2]));
        edits.followMoves();
      });

  nb::class_<PythonDriver>(module, "Driver")
      .def(
          "__init__",
          [](PythonDriver *self, nb::handle context, nb::list rules,
             bool allPatterns, bool allFolders, std::set<std::string> on,
             std::set<std::string> off, GuardTable &guards) {
            new (self) PythonDriver(
                context, rules, {allPatterns, allFolders, on, off, &guards});
          },
          nb::keep_alive<1, 8>())
      .def("turned_off",
           [](PythonDriver &self) { return self.driver->turnedOff; })
      .def("run", &PythonDriver::run, "scope"_a, "config"_a, "rewriter"_a,
           "edits"_a, "on_error"_a, "monitor"_a.none());

  nb::class_<Snapshot>(module, "Snapshot")
      .def(nb::init<bool, bool>())
      .def("start",
           [](Snapshot &self, nb::handle op) {
             self.start(from<Operation *>(op), /*listening=*/true);
           })
      .def("was_notified", &Snapshot::wasNotifiedAtAll)
      .def("verify", [](Snapshot &self) { return toPython(self.verify()); })
      .def("update", [](Snapshot &self) {
        Snapshot::Changes changes = self.update();
        nb::list lines;
        for (auto &[before, after] : changes.lines)
          lines.append(nb::make_tuple(toPython(before), toPython(after)));
        return nb::make_tuple(changes.any, lines,
                              toPython(changes.unannounced));
      });

  module.def("fold_as_stock", converted(foldAsStock));
  module.def("is_being_rewritten", converted(isBeingRewritten));
  module.def("observe_stock_passes", [](nb::args given) {
    std::optional<Observer> observer;
    if (!given[1].is_none()) {
      // The monitor keeps its own errors, so only Ctrl-C can get this far.
      Observer raw = observerOf(given[1]);
      auto quietly = [](auto callback) {
        return [=](auto... arguments) {
          try {
            return callback(arguments...);
          } catch (const nb::python_error &) {
            PyErr_SetInterrupt();
            return decltype(callback(arguments...))();
          }
        };
      };
      observer = {quietly(raw.begin), quietly(raw.end), nullptr, raw.snapshot,
                  quietly(raw.folded)};
    }
    observeStockPasses(from<MLIRContext *>(given[0]), observer);
  });
}

} // namespace shapetools
