// What the interpreter reads, and what a mutation edits, beyond the bindings.
#include "python/convert.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "support/queries.h"

#include <unordered_map>

namespace shapetools {
namespace {

DictionaryAttr propertiesOf(Operation *op) {
  auto found =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return found ? found : DictionaryAttr::get(op->getContext());
}

/// The bindings do not show a property that is no attribute.
Attribute allAttributes(Operation *op) {
  NamedAttrList all(op->getRawDictionaryAttrs());
  for (NamedAttribute property : propertiesOf(op))
    all.set(property.getName(), property.getValue());
  return all.getDictionary(op->getContext());
}

std::vector<std::string> attributeNames(Operation *op) {
  std::vector<std::string> names;
  for (StringAttr name : op->getName().getAttributeNames())
    names.push_back(name.str());
  return names;
}

bool setProperties(Operation *op, const NamedAttrList &properties) {
  MLIRContext *context = op->getContext();
  auto set = [&] {
    return op->setPropertiesFromAttribute(
        properties.getDictionary(context),
        [&] { return emitError(op->getLoc()); });
  };
  return errorFrom(context, set).empty();
}

/// False if the property cannot hold `value`.
bool setAttribute(Operation *op, std::string name, nb::handle value) {
  Attribute attribute =
      unwrap(require<py::PyAttribute>(value, "an attribute").get());
  NamedAttrList properties(propertiesOf(op));
  if (!properties.get(name) && !op->getInherentAttr(name)) {
    op->setAttr(name, attribute);
    return true;
  }
  properties.set(name, attribute);
  return setProperties(op, properties);
}

void setOperands(Operation *op, std::vector<Value> values) {
  op->setOperands(values);
}

/// A new op before `op`, which takes its regions, and those of its attributes
/// that an op of this name has.
Operation *rebuildOp(Operation *op, std::string name, std::vector<Type> types) {
  OperationState state(op->getLoc(), name, op->getOperands(), types, {},
                       op->getSuccessors());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *copy = OpBuilder(op).create(state);
  bool isSame = copy->getName() == op->getName();
  if (isSame && op->getPropertiesStorageSize())
    copy->copyProperties(op->getPropertiesStorage());
  for (NamedAttribute one : op->getAttrs())
    if (isSame ||
        llvm::is_contained(copy->getName().getAttributeNames(), one.getName()))
      copy->setAttr(one.getName(), one.getValue());
  return copy;
}

unsigned storedWidth(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth()
                             : IndexType::kInternalStorageBitWidth;
}

bool appendBits(Attribute attribute, nb::list &bits) {
  auto append = [&](const APInt &one) {
    bits.append(pythonInteger(one, /*isSigned=*/false));
  };
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return append(integer.getValue()), true;
  if (auto number = dyn_cast<FloatAttr>(attribute))
    return append(number.getValue().bitcastToAPInt()), true;
  if (auto list = dyn_cast<ArrayAttr>(attribute))
    return llvm::all_of(list,
                        [&](Attribute one) { return appendBits(one, bits); });
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob)
      return false;
    unsigned width = storedWidth(resource.getElementType());
    size_t size = std::max<size_t>(llvm::divideCeil(width, 8), 1);
    ArrayRef<char> data = blob->getData();
    for (; data.size() >= size; data = data.drop_front(size)) {
      APInt one(size * 8, 0);
      llvm::LoadIntFromMemory(
          one, reinterpret_cast<const uint8_t *>(data.data()), size);
      append(one.trunc(width));
    }
    return true;
  }
  auto elements = dyn_cast<ElementsAttr>(attribute);
  auto values = elements ? elements.tryGetValues<Attribute>() : std::nullopt;
  if (!values)
    return false;
  for (Attribute one : *values) {
    if (!appendBits(one, bits))
      return false;
    if (elements.isSplat())
      break;
  }
  return true;
}

/// The bits of each number in an attribute; of a splat, those of one element.
nb::object elementBits(Operation *op, std::string name) {
  Attribute attribute = op->getAttr(name);
  nb::list bits;
  return attribute && appendBits(attribute, bits) ? bits : nb::none();
}

/// The ops in `first` that `second` has none like, whatever their operands are.
std::vector<Operation *> unmatchedOps(Operation *first, Operation *second) {
  auto keyOf = [](Operation *op) -> size_t {
    Operation *parent = op->getParentOp();
    return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                              op->hashProperties(),
                              llvm::hash_combine_range(op->getOperandTypes()),
                              llvm::hash_combine_range(op->getResultTypes()),
                              parent ? parent->getName() : op->getName());
  };
  std::unordered_map<size_t, int> counts;
  second->walk([&](Operation *op) { ++counts[keyOf(op)]; });
  std::vector<Operation *> unmatched;
  first->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (--counts[keyOf(op)] < 0)
      unmatched.push_back(op);
  });
  return unmatched;
}

std::vector<unsigned> linesOf(Location location) {
  std::vector<unsigned> lines;
  location->walk([&](Location one) {
    if (auto place = dyn_cast<FileLineColRange>(one))
      lines.push_back(place.getStartLine());
    return WalkResult::advance();
  });
  return lines;
}

/// The constraints as the results of a map, and which of them are equalities.
nb::object constraintsOf(nb::handle attribute) {
  IntegerSet set =
      cast<IntegerSetAttr>(
          unwrap(require<py::PyAttribute>(attribute, "an attribute").get()))
          .getValue();
  AffineMap map = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                 set.getConstraints(), set.getContext());
  nb::list equalities;
  for (bool isEquality : set.getEqFlags())
    equalities.append(isEquality);
  return nb::make_tuple(toPython(Attribute(AffineMapAttr::get(map))),
                        equalities);
}

bool wouldBeDead(Operation *op) { return wouldOpBeTriviallyDead(op); }

} // namespace

void bindChecking(nb::module_ &module) {
  module.def("all_attributes", converted(allAttributes))
      .def("attribute_names", converted(attributeNames))
      .def("set_attribute", converted(setAttribute))
      .def("set_operands", converted(setOperands))
      .def("rebuild_op", converted(rebuildOp))
      .def("element_bits", converted(elementBits))
      .def("unmatched_ops", converted(unmatchedOps))
      .def("constraints_of", converted(constraintsOf))
      .def("would_be_dead", converted(wouldBeDead))
      .def("lines_of", converted(linesOf));
}

} // namespace shapetools
