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

Groups replacementsOf(nb::handle object, Operation *op,
                      ConversionTransaction &transaction) {
  // A builder gives its op as the op, its result or the list of its results.
  if (!as<py::PyOperationBase>(object) && isList(object) &&
      !as<py::PyOpResultList>(object))
    return groupsOf(object);
  return transaction.groupsFor(op, replacementOf(object));
}

Signature signatureOf(nb::handle prepended, nb::handle arguments,
                      nb::handle appended) {
  Signature signature{from<Types>(prepended), {}, from<Types>(appended)};
  for (nb::handle argument : arguments)
    signature.arguments.push_back(
        {from<Types>(argument[0]), from<Values>(argument[1])});
  return signature;
}

template <typename Enum> Enum enumField(nb::handle record, const char *name) {
  return static_cast<Enum>(field<int>(record, name));
}

Conversion conversionOf(nb::handle plan) {
  using Numbers = std::vector<size_t>;
  using TargetRule = Conversion::TargetRule;
  Conversion conversion;
  conversion.mode = enumField<Conversion::Mode>(plan, "mode");
  conversion.folding = enumField<Conversion::Folding>(plan, "folding");
  conversion.rollback = field<bool>(plan, "rollback");
  conversion.buildsMaterializations =
      field<bool>(plan, "build_materializations");
  conversion.structural = field<bool>(plan, "structural");
  conversion.hasConverter = field<bool>(plan, "has_converter");
  for (nb::handle callback : plan.attr("callbacks"))
    conversion.callbacks.push_back({field<std::string>(callback, "kind"),
                                    field<std::string>(callback, "name"),
                                    field<std::string>(callback, "origin")});
  for (nb::handle rule : plan.attr("rules"))
    conversion.rules.push_back(
        {field<size_t>(rule, "callback"),
         enumField<Conversion::Rule::Kind>(rule, "kind"),
         field<std::optional<std::vector<std::string>>>(rule, "roots"),
         field<int>(rule, "benefit"), field<bool>(rule, "uses_converter"),
         field<bool>(rule, "recursive"), pdlSourceOf(rule.attr("pdl")),
         prefilterOf(rule.attr("only_if"))});
  for (nb::handle rule : plan.attr("target"))
    conversion.target.push_back(
        {enumField<TargetRule::Subject>(rule, "subject"),
         field<std::string>(rule, "name"),
         enumField<TargetRule::Action>(rule, "action"),
         field<std::optional<size_t>>(rule, "predicate"),
         field<bool>(rule, "throughout")});
  conversion.typeRules = field<Numbers>(plan, "type_rules");
  conversion.sourceMaterializations = field<Numbers>(plan, "sources");
  conversion.targetMaterializations = field<Numbers>(plan, "targets");
  conversion.listener = field<std::optional<size_t>>(plan, "listener");
  conversion.on = field<std::set<std::string>>(plan, "on");
  conversion.off = field<std::set<std::string>>(plan, "off");
  conversion.guards =
      &require<GuardTable>(plan.attr("guards"), "a table of guards");
  return conversion;
}

ConversionCalls callsInto(const std::vector<nb::object> &functions,
                          Edits &edits, Location place) {
  ConversionCalls calls;
  calls.pattern = [&](const Conversion::Rule &rule,
                      ConversionTransaction &transaction,
                      ArrayRef<ValueRange> operands) {
    nb::list adapted;
    for (ValueRange values : operands)
      adapted.append(rule.kind == rule.OneToN ? listOfHandles(values)
                                              : toPython(values.front()));
    std::optional<Groups> groups;
    // Kept to the end: it may be all that holds a detached op alive.
    nb::object kept = callRule(edits, transaction, [&](nb::handle op) {
      nb::object returned = functions[rule.callback](op, adapted);
      // Here, as a generator builds only while it is read.
      if (!returned.is_none())
        groups = replacementsOf(returned, transaction.root, transaction);
      return returned;
    });
    // Asked first: with rollback off, the op is freed when the transaction
    // finishes.
    bool erasesRoot = groups || transaction.isErased(transaction.root);
    bool applied = transaction.finish(std::move(groups));
    releaseRoot(edits, applied && erasesRoot);
    return applied;
  };
  calls.folder = [&](size_t callback, ConversionTransaction &transaction) {
    nb::object returned = callRule(edits, transaction, [&](nb::handle op) {
      return functions[callback](op);
    });
    return transaction.foldOf(
        returned.is_none()
            ? std::nullopt
            : std::optional(foldResultsOf(returned, transaction.root)));
  };
  calls.typeRule = [&, place](size_t callback, Type type) {
    auto types = from<std::optional<Types>>(
        callAt(place, [&] { return functions[callback](toPython(type)); }));
    for (Type converted : types.value_or(Types()))
      if (converted.getContext() != type.getContext())
        throw UsageError(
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

nb::object summaryRecord(const OpSummary &op) {
  return makeRecord("OpSummary", toPython(op.name.getStringRef().str()),
                    toPython(op.location), toPython(listOf(op.operands)),
                    toPython(listOf(op.results)));
}

/// Patterns can nest far deeper than anyone would read.
nb::object legalizationRecord(const LegalizationFailure *failure,
                              int depthLeft = 8) {
  if (!failure)
    return nb::none();
  nb::list attempts;
  if (depthLeft)
    for (const LegalizationFailure::Attempt &attempt : failure->attempts)
      attempts.append(
          makeRecord("FailedAttempt", attempt.rule, toPython(attempt.reason),
                     legalizationRecord(attempt.cause.get(), depthLeft - 1)));
  return makeRecord("LegalizationFailure", summaryRecord(failure->op),
                    toPython(failure->legality), attempts);
}

nb::object describeFailure(const ConversionFailure &failure) {
  static const char *const kinds[] = {"raised", "illegal", "needs-rollback",
                                      "no-materialization", "invalid"};
  nb::list notes;
  for (auto &[location, text] : failure.notes)
    notes.append(makeRecord("Note", toPython(location), toPython(text)));
  nb::dict described;
  described["kind"] = kinds[failure.kind];
  described["op"] = summaryRecord(failure.op);
  described["message"] = toPython(failure.message);
  described["culprits"] = listOfHandles(failure.culprits);
  described["legalization"] = legalizationRecord(failure.legalization.get());
  described["notes"] = notes;
  described["restored"] = failure.restored;
  return described;
}

nb::dict runConversion(nb::handle target, nb::handle plan,
                       ConversionEdits &edits, nb::callable onError,
                       nb::object monitor) {
  Operation *scope = from<Operation *>(target);
  std::vector<nb::object> functions;
  for (nb::handle callback : plan.attr("callbacks"))
    functions.emplace_back(callback.attr("function"));
  ConversionCalls calls = callsInto(functions, edits, scope->getLoc());
  for (nb::handle rule : plan.attr("rules"))
    if (nb::object pdl = rule.attr("pdl"); !pdl.is_none()) {
      auto callback = field<size_t>(rule, "callback");
      calls.natives[callback] = nativeCallsOf(pdl, functions[callback], edits);
    }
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
    counts.append(makeRecord("RuleCount", counts.size(), name, count.tried,
                             count.applied, count.seconds));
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
             ConversionTransaction &transaction =
                 edits.active<ConversionTransaction>();
             Operation *op = from<Operation *>(given[0]);
             transaction.replace(op, replacementsOf(given[1], op, transaction));
           })
      .def("replace_all_uses",
           [](Edits &edits, nb::args given) {
             edits.active<ConversionTransaction>().replaceUses(
                 from<Value>(given[0]), groupOf(given[1]));
           })
      .def("replace_uses", edit(&ConversionTransaction::replaceSomeUses))
      .def("converted", edit(&ConversionTransaction::converted))
      .def("inline_block",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[1]);
             auto follow = llvm::scope_exit([&] { edits.followMoves(); });
             edits.active<ConversionTransaction>().inlineBlock(
                 from<Block *>(given[0]), block, anchor, groupsOf(given[2]));
           })
      .def("convert_block", [](Edits &edits, nb::args given) {
        auto follow = llvm::scope_exit([&] { edits.followMoves(); });
        return toPython(edits.active<ConversionTransaction>().convertBlock(
            from<Block *>(given[0]),
            signatureOf(given[1], given[2], given[3])));
      });

  module.def("convert", runConversion, "scope"_a, "plan"_a, "edits"_a,
             "on_error"_a, "monitor"_a.none());
  module.def("list_conversions", converted(listConversions));
}

} // namespace shapetools
