#include "python/preconditions.h"

#include "mlir/IR/SymbolTable.h"
#include "support/queries.h"
#include "upstream/canonicalizations.h"

namespace shapetools {
namespace {

nb::object integerOf(const APInt &value, Type type) {
  if (type.isInteger(1))
    return nb::bool_(!value.isZero());
  return pythonInteger(value, !type.isUnsignedInteger());
}

/// The constant behind `value`, with a splat legality for its element.
Attribute scalarOf(Value value) {
  Attribute constant = constantOf(value);
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(constant))
    return splat.getSplatValue<Attribute>();
  return constant;
}

nb::object constantInt(Value value) {
  auto integer = dyn_cast_if_present<IntegerAttr>(scalarOf(value));
  return integer ? integerOf(integer.getValue(), integer.getType())
                 : nb::none();
}

nb::object constantFloat(Value value) {
  auto number = dyn_cast_if_present<FloatAttr>(scalarOf(value));
  return number ? nb::cast(number.getValueAsDouble()) : nb::none();
}

nb::object constantInts(Value value) {
  auto elements = dyn_cast_if_present<DenseIntElementsAttr>(constantOf(value));
  if (!elements || isHugeSplat(elements))
    return nb::none();
  nb::list integers;
  for (const APInt &element : elements)
    integers.append(integerOf(element, elements.getElementType()));
  return integers;
}

bool isOfKind(StringRef name, nb::handle kind) {
  if (nb::isinstance<nb::tuple>(kind))
    return llvm::any_of(nb::borrow<nb::tuple>(kind),
                        [&](nb::handle one) { return isOfKind(name, one); });
  static nb::handle key = PyUnicode_InternFromString("OPERATION_NAME");
  nb::object wanted =
      kind.is_type() ? nb::getattr(kind, key, kind) : nb::borrow(kind);
  if (!nb::isinstance<nb::str>(wanted))
    reject(kind,
           "an op class, an op name, a tuple of them, a Trait or an Interface");
  return name == nb::borrow<nb::str>(wanted).c_str();
}

/// A miss makes no Python object, and so imports no dialect's module.
Operation *producerOf(Value value, nb::handle kind) {
  Operation *op = value.getDefiningOp();
  return op && (kind.is_none() || isOfKind(op->getName().getStringRef(), kind))
             ? op
             : nullptr;
}

bool contains(nb::handle names, StringRef name) {
  int answer = PySequence_Contains(names.ptr(), toPython(name.str()).ptr());
  if (answer < 0)
    throw nb::python_error();
  return answer;
}

/// `names` is asked once for each kind of op.
nb::list opsIn(nb::handle root, nb::handle names) {
  std::vector<Operation *> ops;
  liveOp(require<py::PyOperationBase>(root, "an op").getOperation())
      ->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  DenseMap<OperationName, bool> isWanted;
  nb::list found;
  for (Operation *op : ops) {
    auto [known, isNew] = isWanted.try_emplace(op->getName(), true);
    if (isNew && !names.is_none())
      known->second = contains(names, op->getName().getStringRef());
    if (known->second)
      found.append(toPython(op));
  }
  return found;
}

bool valueDominates(Value value, Operation *op) {
  DominanceInfo dominance;
  return isAvailable(value, op, dominance);
}

bool opDominates(Operation *first, Operation *second) {
  return first->getBlock() && second->getBlock() &&
         topLevelOf(first) == topLevelOf(second) &&
         DominanceInfo().properlyDominates(first, second);
}

using OpTest = bool (*)(OperationName, StringRef);

template <OpTest test> bool passes(Operation *op, std::string name) {
  return test(op->getName(), name);
}

template <OpTest test>
std::vector<std::string> opsThatPass(MLIRContext *context, std::string name) {
  std::vector<std::string> names;
  for (OperationName op : context->getRegisteredOperations())
    if (test(op, name))
      names.push_back(op.getStringRef().str());
  return names;
}

std::vector<std::string> registeredOps(MLIRContext *context) {
  std::vector<std::string> names;
  for (OperationName op : context->getRegisteredOperations())
    names.push_back(op.getStringRef().str());
  return names;
}

size_t countRegisteredOps(MLIRContext *context) {
  return context->getRegisteredOperations().size();
}

Operation *lookUpSymbol(Operation *from, std::string name) {
  return SymbolTable::lookupNearestSymbolFrom(
      from, StringAttr::get(from->getContext(), name));
}

} // namespace

void bindQueries(nb::module_ &module) {
  module.def("constant_attribute", converted(constantOf))
      .def("constant_int", converted(constantInt))
      .def("constant_float", converted(constantFloat))
      .def("constant_ints", converted(constantInts))
      .def("producer", converted(producerOf))
      .def("ops_in", converted(opsIn))
      .def("has_trait", converted(passes<hasTrait>))
      .def("has_interface", converted(passes<hasInterface>))
      .def("ops_with_trait", converted(opsThatPass<hasTrait>))
      .def("ops_with_interface", converted(opsThatPass<hasInterface>))
      .def("registered_ops", converted(registeredOps))
      .def("count_registered_ops", converted(countRegisteredOps))
      .def("is_pure", converted(isPureOp))
      .def("has_unknown_effects", converted(hasUnknownEffects))
      .def("value_dominates", converted(valueDominates))
      .def("op_dominates", converted(opDominates))
      .def("destination_positions", converted(destinationPositions))
      .def("look_up_symbol", converted(lookUpSymbol))
      .def("shape_dialect_type", converted(shapeDialectType))
      .def("is_shape_dialect_type", converted(isShapeDialectType))
      .def("list_canonicalizations", converted(listCanonicalizations))
      .def("place_of", converted(placeOf))
      .def("verifier_error", converted(+[](Operation *op) {
             UnknownOps refused(mayReconfigureContexts() ? op->getContext()
                                                         : nullptr,
                                UnknownOps::Refused);
             return verifierError(op);
           }));
}

} // namespace shapetools
