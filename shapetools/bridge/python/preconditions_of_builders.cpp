// The precondition on the three functions through which every builder goes.
#include "python/preconditions.h"

#include "compat/bindings.h"
#include "python/lifetimes.h"
#include "python/rule_call.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "support/queries.h"

namespace shapetools {
namespace {

/// By an op's name, Python's checks of what its type inference needs beyond
/// ODS, and of what its verifier takes for granted.
PyObject *inferenceChecks, *verifierChecks;

/// The arguments of one call.
struct Blueprint {
  nb::handle name, results, operands, attributes, successors, regions, location,
      point;
  bool infersTypes, hasSegments = false;

  /// All three have these parameters in a row.
  Blueprint(const OfficialCall &call, nb::handle name, size_t first)
      : name(name) {
    static const Keyword keywords[] = {
        Keyword("results"),    Keyword("operands"), Keyword("attributes"),
        Keyword("successors"), Keyword("regions"),  Keyword("loc"),
        Keyword("ip")};
    size_t at = 0;
    for (nb::handle *field : {&results, &operands, &attributes, &successors,
                              &regions, &location, &point})
      *field = call.get(first + at, keywords[at]), ++at;
    infersTypes = results.is_none();
  }
};

/// Visits the items of a list, and of the lists in that. `visit` says whether
/// it knows an item.
template <typename Visit>
void forEachItem(nb::handle list, Visit visit, int depth = 2) {
  PyObject *raw = list.ptr();
  auto step = [&](nb::handle item) {
    if (!visit(item) && depth > 1)
      forEachItem(item, visit, depth - 1);
  };
  if (PyList_CheckExact(raw))
    for (Py_ssize_t at = 0; at < PyList_GET_SIZE(raw); ++at)
      step(PyList_GET_ITEM(raw, at));
  else if (PySequence_Check(raw))
    for (nb::handle item : list)
      step(item);
}

class NewOp {
public:
  NewOp(const Blueprint &given, MLIRContext *context)
      : given(given), context(context),
        name(nb::borrow<nb::str>(given.name).c_str()) {}

  void check() {
    checkParts();
    if (!given.point.is(Py_False))
      if (auto *point = given.point.is_none()
                            ? ContextEntry::getDefaultInsertionPoint()
                            : as<py::PyInsertionPoint>(given.point))
        blockToInsertIn(*point, context);
    // The commonest dialect infers its types from operands of any kind, so in a
    // pattern it is spared the look-up.
    bool infersSafely = name.starts_with("arith.");
    if (infersSafely && !hasSuccessors && context->allowsUnregisteredDialects())
      return;
    OperationName known(name, context);
    if (!known.getDialect() && !context->allowsUnregisteredDialects() &&
        !context->getLoadedDialect(known.getDialectNamespace()))
      throw UsageError("cannot build '", name, "': its dialect is not loaded");
    if (hasSuccessors && known.isRegistered() &&
        !hasTrait(known, "IsTerminator"))
      throw UsageError("'", name,
                       "' is no terminator, and takes no successors");
    if (!isComplete || infersSafely)
      return;
    if (given.infersTypes) {
      checkInference(known);
      runCheckIn(inferenceChecks);
    }
    runCheckIn(verifierChecks);
  }

private:
  void require(MLIRContext *other, const char *what) {
    if (other != context)
      throw UsageError("the new '", name, "' has ", what,
                       " from another context; in a pattern, make these inside "
                       "the function");
  }

  bool addOperand(nb::handle item) {
    if (auto *value = as<py::PyValue>(item)) {
      operands.push_back(liveValue(*value));
      require(unwrap(value->getParentOperation()->getContext()->get()),
              "an operand");
    } else if (auto *handle = as<py::PyOperationBase>(item)) {
      Operation *op = liveOp(handle->getOperation());
      require(op->getContext(), "an operand");
      isComplete &= op->getNumResults() == 1;
      llvm::append_range(operands, op->getResults());
    } else {
      isComplete &=
          PySequence_Check(item.ptr()) || (item.is_none() && given.hasSegments);
      return false;
    }
    return true;
  }

  void checkParts() {
    forEachItem(
        given.operands,
        [&](nb::handle group) {
          size_t before = operands.size();
          if (!addOperand(group))
            forEachItem(
                group, [&](nb::handle item) { return addOperand(item); }, 1);
          segments.push_back(operands.size() - before);
          return true;
        },
        1);
    forEachItem(given.results, [&](nb::handle item) {
      auto *type = as<py::PyType>(item);
      if (type)
        require(unwrap(type->get()).getContext(), "a type or location");
      return type != nullptr;
    });
    forEachItem(given.successors, [&](nb::handle item) {
      hasSuccessors = true;
      if (auto *block = as<py::PyBlock>(item))
        require(unwrap(block->get())->getParent()->getContext(), "a successor");
      return true;
    });
    if (!nb::isinstance<nb::dict>(given.attributes))
      return;
    for (auto [key, item] : nb::borrow<nb::dict>(given.attributes)) {
      auto *attribute = as<py::PyAttribute>(item);
      isComplete &= attribute && nb::isinstance<nb::str>(key);
      if (!attribute)
        continue;
      requireAttributeName(key);
      attributes.emplace_back(key, unwrap(attribute->get()));
      require(attributes.back().second.getContext(), "a type or attribute");
    }
  }

  /// Upstream's inference casts the operands' types to what ODS says they are.
  /// So a stand-in is verified first, whose results have no type to speak of.
  void checkInference(OperationName known) {
    static std::array<size_t, 1024> passed;
    size_t signature = hashOfSignature(known);
    size_t &slot = passed[signature % passed.size()];
    if (slot == signature || !known.hasInterface<InferTypeOpInterface>())
      return;
    std::string error;
    for (int results : {1, 2, 3, 0}) {
      error = errorOfStandIn(known, results);
      if (!StringRef(error).contains("result") ||
          StringRef(error).contains('#'))
        break;
    }
    StringRef cause = StringRef(error).split("' op ").second;
    if (cause.starts_with("operand ") || cause.starts_with("attribute ") ||
        cause.starts_with("requires attribute") ||
        cause.contains(" operands, but found") ||
        cause.starts_with("requires a single operand"))
      throw UsageError("the new '", name, "' does not verify: ", error);
    slot = signature;
  }

  void runCheckIn(PyObject *checks) {
    if (PyObject *check = PyDict_GetItem(checks, given.name.ptr()))
      nb::borrow(check)(given.name,
                        listOfHandles(TypeRange(ValueRange(operands))),
                        given.attributes);
  }

  /// With the kinds too, since a later context may reuse the addresses.
  size_t hashOfSignature(OperationName known) {
    llvm::hash_code hash = llvm::hash_combine(known, known.getTypeID());
    for (Value operand : operands)
      hash = llvm::hash_combine(hash, operand.getType(),
                                operand.getType().getTypeID());
    for (auto [key, attribute] : attributes)
      hash = llvm::hash_combine(hash, attribute.getTypeID());
    return hash;
  }

  std::string errorOfStandIn(OperationName known, int results) {
    OperationState state(UnknownLoc::get(context), known);
    state.addOperands(operands);
    state.types.assign(results, NoneType::get(context));
    for (auto [key, attribute] : attributes)
      state.addAttribute(nb::borrow<nb::str>(key).c_str(), attribute);
    if (given.hasSegments)
      state.addAttribute("operandSegmentSizes",
                         DenseI32ArrayAttr::get(context, segments));
    int regions = 0;
    nb::try_cast(given.regions, regions);
    while (regions-- > 0)
      state.addRegion();
    Operation *op = Operation::create(state);
    bool prints = context->shouldPrintOpOnDiagnostic();
    context->printOpOnDiagnostic(false);
    std::string error =
        errorFrom(context, [&] { return known.verifyInvariants(op); });
    context->printOpOnDiagnostic(prints);
    op->destroy();
    return error;
  }

  const Blueprint &given;
  MLIRContext *context;
  StringRef name;
  SmallVector<Value, 4> operands;
  SmallVector<int32_t, 4> segments;
  SmallVector<std::pair<nb::handle, Attribute>, 4> attributes;
  /// If not, the official function is about to refuse something.
  bool isComplete = true;
  bool hasSuccessors = false;
};

nb::object buildChecked(const OfficialCall &call, const Blueprint &given) {
  auto *location = as<py::PyLocation>(given.location);
  py::PyMlirContext *context = location ? location->getContext().get()
                                        : ContextEntry::getDefaultContext();
  if (context && nb::isinstance<nb::str>(given.name))
    NewOp(given, unwrap(context->get())).check();
  return call.proceed();
}

/// Without a count of regions, a class builds as few as it can have.
void takeSpecification(Blueprint &given, nb::handle regions,
                       nb::handle segments) {
  given.hasSegments = !segments.is_none();
  if (given.regions.is_none() && PyTuple_Check(regions.ptr()) &&
      PyTuple_GET_SIZE(regions.ptr()))
    given.regions = PyTuple_GET_ITEM(regions.ptr(), 0);
}

nb::object initializeView(const OfficialCall &call) {
  if (call.all().size() < 3) // It wraps an op that exists.
    return call.proceed();
  static const Keyword name("name"), regions("opRegionSpec"),
      segments("operandSegmentSpecObj");
  Blueprint given(call, call.get(1, name), 5);
  takeSpecification(given, call.get(2, regions), call.get(3, segments));
  nb::object none = buildChecked(call, given);
  noteBuilt(call[0]);
  return none;
}

nb::object buildGenerically(const OfficialCall &call) {
  nb::object name = nb::getattr(call[0], "OPERATION_NAME", nb::none());
  Blueprint given(call, name, 1);
  takeSpecification(given, call[0].attr("_ODS_REGIONS"),
                    call[0].attr("_ODS_OPERAND_SEGMENTS"));
  nb::object op = buildChecked(call, given);
  noteBuilt(op);
  return op;
}

nb::object createOperation(const OfficialCall &call) {
  static const Keyword name("name"), infers("infer_type");
  Blueprint given(call, call.get(0, name), 1);
  given.infersTypes = call.get(8, infers).is(Py_True);
  nb::object op = buildChecked(call, given);
  noteBuilt(op);
  return op;
}

} // namespace

Block *blockToInsertIn(py::PyInsertionPoint &point, MLIRContext *context) {
  Block *block = unwrap(point.getBlock().get());
  if (auto &anchor = point.getRefOperation()) {
    if (!isValid(*anchor->get()) || wasErased(unwrap((*anchor)->get())))
      throw UsageError(
          "the insertion point is before an op that has been erased");
    if (unwrap((*anchor)->get())->getBlock() != block)
      throw UsageError("the insertion point is before an op that has left its "
                       "block since; make a new one");
  } else {
    point.getBlock().checkValid();
    if (wasErased(block->getParentOp()))
      throw UsageError("the insertion point is in an op that has been erased");
  }
  if (unwrap(point.getBlock().getParentOperation()->getContext()->get()) !=
      context)
    throw UsageError(
        "the op has a type or location from another context than the "
        "block that it is put in");
  return block;
}

void noteBuilt(nb::handle object) {
  Edits *edits = Edits::running;
  if (!edits)
    return;
  py::PyOperation &handle = as<py::PyOperationBase>(object)->getOperation();
  Operation *op = unwrap(handle.get());
  if (topLevelOf(op) != topLevelOf(edits->editor->root))
    return;
  edits->built.emplace_back(handle.getRef());
  edits->editor->newOps().report(op);
}

void bindBuilders(nb::module_ &module) {
  inferenceChecks = PyDict_New();
  verifierChecks = PyDict_New();
  module.attr("inference_checks") = nb::borrow(inferenceChecks);
  module.attr("verifier_checks") = nb::borrow(verifierChecks);
}

Preconditions builderPreconditions() {
  return {{"initialize_view", initializeView},
          {"build_generic", buildGenerically},
          {"create", createOperation}};
}

} // namespace shapetools
