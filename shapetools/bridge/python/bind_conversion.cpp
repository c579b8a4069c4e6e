#include "python/natives.h"

#include "conversion/conversion.h"
#include "conversion/upstream_sets.h"

#include "llvm/ADT/ScopeExit.h"

namespace shapetools {
namespace {

struct ConversionEdits : Edits {};

/// A value, the results of an op, or a list of values.
Values groupOf(nb::handle object) {
  if (!isList(object) && !as<py::PyValue>(object) &&
      !as<py::PyOperationBase>(object))
    reject(object, "a value or a list of values, which may be empty");
  return replacementOf(object);
}

Groups groupsOf(nb::handle list) {
  if (!isList(list))
    reject(list, "a list");
  Groups groups;
  for (nb::handle item : list)
    groups.push_back(groupOf(item));
  return groups;
}

Groups replacementsOf(nb::handle object, Operation *op, Step &step) {
  // A builder gives its op as the op, its result or the list of its results.
  if (!as<py::PyOperationBase>(object) && isList(object) &&
      !as<py::PyOpResultList>(object))
    return groupsOf(object);
  return step.groupsFor(op, replacementOf(object));
}

Signature signatureOf(nb::handle prepended, nb::handle arguments,
                      nb::handle appended) {
  Signature signature{from<Types>(prepended), {}, from<Types>(appended)};
  for (nb::handle argument : arguments)
    signature.arguments.push_back(
        {from<Types>(argument[0]), from<Values>(argument[1])});
  return signature;
}

template <typename Enum> Enum enumOf(nb::handle number) {
  return static_cast<Enum>(from<int>(number));
}

Conversion conversionOf(nb::dict plan) {
  Conversion conversion;
  conversion.mode = enumOf<Conversion::Mode>(plan["mode"]);
  conversion.folding = enumOf<Conversion::Folding>(plan["folding"]);
  conversion.rollback = from<bool>(plan["rollback"]);
  conversion.buildsMaterializations =
      from<bool>(plan["build_materializations"]);
  conversion.structural = from<bool>(plan["structural"]);
  conversion.hasConverter = from<bool>(plan["has_converter"]);
  for (nb::handle callback : plan["callbacks"])
    conversion.callbacks.push_back({from<std::string>(callback[1]),
                                    from<std::string>(callback[2]),
                                    from<std::string>(callback[3])});
  for (nb::handle rule : plan["rules"])
    conversion.rules.push_back(
        {from<size_t>(rule[0]), enumOf<Conversion::Rule::Kind>(rule[1]),
         from<std::optional<std::vector<std::string>>>(rule[2]),
         from<int>(rule[3]), from<bool>(rule[4]), from<bool>(rule[5]),
         pdlSourceOf(rule[6]), prefilterOf(rule[7])});
  for (nb::handle rule : plan["target"])
    conversion.target.push_back({enumOf<Conversion::Legality::Subject>(rule[0]),
                                 from<std::string>(rule[1]),
                                 enumOf<Conversion::Legality::Action>(rule[2]),
                                 from<std::optional<size_t>>(rule[3]),
                                 from<bool>(rule[4])});
  conversion.typeRules = from<std::vector<size_t>>(plan["type_rules"]);
  conversion.sourceMaterializations =
      from<std::vector<size_t>>(plan["sources"]);
  conversion.targetMaterializations =
      from<std::vector<size_t>>(plan["targets"]);
  conversion.listener = from<std::optional<size_t>>(plan["listener"]);
  conversion.on = from<std::set<std::string>>(plan["on"]);
  conversion.off = from<std::set<std::string>>(plan["off"]);
  conversion.guards = &require<GuardTable>(plan["guards"], "a table of guards");
  return conversion;
}

ConversionCalls callsInto(const std::vector<nb::object> &functions,
                          Edits &edits, Location place) {
  ConversionCalls calls;
  calls.pattern = [&](const Conversion::Rule &rule, Step &step,
                      ArrayRef<ValueRange> operands) {
    nb::list adapted;
    for (ValueRange values : operands)
      adapted.append(rule.kind == rule.OneToN ? listOfHandles(values)
                                              : toPython(values.front()));
    std::optional<Groups> groups;
    // Kept to the end: it may be all that holds a detached op alive.
    nb::object kept = callRule(edits, step, [&](nb::handle op) {
      nb::object returned = functions[rule.callback](op, adapted);
      // Here, as a generator builds only while it is read.
      if (!returned.is_none())
        groups = replacementsOf(returned, step.root, step);
      return returned;
    });
    // Asked first: with rollback off, the op is freed when the step finishes.
    bool erasesRoot = groups || step.isErased(step.root);
    bool applied = step.finish(std::move(groups));
    releaseRoot(edits, applied && erasesRoot);
    return applied;
  };
  calls.folder = [&](size_t callback, Step &step) {
    nb::object returned = callRule(
        edits, step, [&](nb::handle op) { return functions[callback](op); });
    return step.foldOf(returned.is_none()
                           ? std::nullopt
                           : std::optional(foldResultsOf(returned, step.root)));
  };
  calls.typeRule = [&, place](size_t callback, Type type) {
    auto types = from<std::optional<Types>>(
        callAt(place, [&] { return functions[callback](toPython(type)); }));
    for (Type converted : types.value_or(Types()))
      if (converted.getContext() != type.getContext())
        throw Mistake(
            "the type ", converted,
            " belongs to another context; make it inside the function");
    return types;
  };
  calls.predicate = [&](size_t callback, Operation *op) {
    return from<std::optional<bool>>(callAt(
        op->getLoc(), [&] { return functions[callback](toPython(op)); }));
  };
  calls.materialization =
      [&, kept = nb::object()](size_t callback, Operation *cast,
                               bool isSource) mutable -> std::optional<Values> {
    nb::object wanted = isSource ? toPython(cast->getResult(0).getType())
                                 : listOfHandles(cast->getResultTypes());
    std::optional<Values> values;
    kept = callBefore(edits, cast, [&] {
      nb::object returned =
          functions[callback](wanted, listOfHandles(cast->getOperands()));
      if (!returned.is_none())
        values = groupOf(returned);
      return returned;
    });
    return values;
  };
  calls.listener = [&](size_t callback, const Event &event) {
    callAt(event.location, [&] {
      return functions[callback](
          event.kind,
          event.name ? toPython(event.name->getStringRef().str()) : nb::none(),
          toPython(event.location), toPython(event.op));
    });
  };
  calls.poll = pollSignals;
  return calls;
}

nb::tuple tupleOf(const Mention &op) {
  return nb::make_tuple(toPython(op.name.getStringRef().str()),
                        toPython(op.location), toPython(listOf(op.operands)),
                        toPython(listOf(op.results)));
}

/// Patterns can nest far deeper than anyone would read.
nb::object describeRefusal(const Refusal *refusal, int depthLeft = 8) {
  if (!refusal)
    return nb::none();
  nb::list attempts;
  if (depthLeft)
    for (const Refusal::Attempt &attempt : refusal->attempts)
      attempts.append(
          nb::make_tuple(attempt.rule, toPython(attempt.reason),
                         describeRefusal(attempt.cause.get(), depthLeft - 1)));
  return nb::make_tuple(tupleOf(refusal->op), toPython(refusal->standing),
                        attempts);
}

nb::object describeFailure(const ConversionFailure &failure) {
  static const char *const kinds[] = {"raised", "illegal", "needs-rollback",
                                      "no-materialization", "invalid"};
  nb::list notes;
  for (auto &[location, text] : failure.notes)
    notes.append(nb::make_tuple(toPython(location), toPython(text)));
  nb::dict described;
  described["kind"] = kinds[failure.kind];
  described["op"] = tupleOf(failure.op);
  described["message"] = toPython(failure.message);
  described["culprits"] = listOfHandles(failure.culprits);
  described["refusal"] = describeRefusal(failure.refusal.get());
  described["notes"] = notes;
  described["restored"] = failure.restored;
  return described;
}

nb::dict runConversion(nb::handle target, nb::dict plan, ConversionEdits &edits,
                       nb::callable onError, nb::object monitor) {
  Operation *scope = from<Operation *>(target);
  std::vector<nb::object> functions;
  for (nb::handle callback : plan["callbacks"])
    functions.emplace_back(callback[0]);
  ConversionCalls calls = callsInto(functions, edits, scope->getLoc());
  for (nb::handle rule : plan["rules"])
    if (!rule[6].is_none())
      calls.natives[from<size_t>(rule[0])] =
          nativeCallsOf(rule[6], functions[from<size_t>(rule[0])], edits);
  calls.fail = [&](std::exception_ptr thrown) {
    reportFailure(onError, thrown);
  };
  if (!monitor.is_none())
    calls.observer = observerOf(monitor);

  if (mayReconfigureContexts())
    edits.reconfigurable = scope->getContext();
  UnknownOps refused(edits.reconfigurable, UnknownOps::Refused);
  ConversionResult result = convert(scope, conversionOf(plan), calls);
  nb::list counts;
  for (auto &[name, count] : result.counts)
    counts.append(
        nb::make_tuple(name, count.tried, count.applied, count.seconds));
  nb::dict report;
  report["counts"] = counts;
  report["legalizable"] = toPython(result.legalizable);
  report["failure"] =
      result.failure ? describeFailure(*result.failure) : nb::none();
  return report;
}

} // namespace

void bindConversion(nb::module_ &module) {
  using namespace nb::literals;
  nb::class_<ConversionEdits, Edits>(module, "ConversionEdits")
      .def(nb::init<>())
      .def("replace",
           [](Edits &edits, nb::args given) {
             Step &step = edits.active<Step>();
             Operation *op = from<Operation *>(given[0]);
             step.replace(op, replacementsOf(given[1], op, step));
           })
      .def("replace_all_uses",
           [](Edits &edits, nb::args given) {
             edits.active<Step>().replaceUses(from<Value>(given[0]),
                                              groupOf(given[1]));
           })
      .def("replace_uses", edit(&Step::replaceSomeUses))
      .def("converted", edit(&Step::converted))
      .def("inline_block",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[1]);
             auto follow = llvm::scope_exit([&] { edits.followMoves(); });
             edits.active<Step>().inlineBlock(from<Block *>(given[0]), block,
                                              anchor, groupsOf(given[2]));
           })
      .def("convert_block", [](Edits &edits, nb::args given) {
        auto follow = llvm::scope_exit([&] { edits.followMoves(); });
        return toPython(edits.active<Step>().convertBlock(
            from<Block *>(given[0]),
            signatureOf(given[1], given[2], given[3])));
      });

  module.def("convert", runConversion, "scope"_a, "plan"_a, "edits"_a,
             "on_error"_a, "monitor"_a.none());
  module.def("list_conversions", converted(listConversions));
}

} // namespace shapetools
