// Python's numbers as attributes, at any width. The bindings take and give 64
// bits, and cut off what a type cannot hold.
#include "python/preconditions.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace shapetools {
namespace {

/// In two's complement, and at least 64 bits wide.
APInt bitsOf(nb::handle integer) {
  int overflow;
  int64_t small = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (!overflow)
    return APInt(64, small, /*isSigned=*/true);
  auto text = nb::steal<nb::str>(PyNumber_ToBase(integer.ptr(), 16));
  StringRef digits = StringRef(text.c_str()).split('x').second;
  APInt size(4 * digits.size() + 1, digits, 16);
  return overflow < 0 ? -size : size;
}

[[noreturn]] void refuseNumber(const APInt &number, Type type) {
  unsigned bits = number.getSignificantBits();
  throw UsageError(bits > 256 ? concat("a number of ", bits, " bits")
                              : llvm::toString(number, 10, /*Signed=*/true),
                   " does not fit in ", type);
}

unsigned widthOf(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

/// A signless type holds a number if it does either signed or unsigned.
APInt fitted(const APInt &number, Type type) {
  unsigned width = widthOf(type);
  bool asSigned = !type.isUnsignedInteger() && number.isSignedIntN(width);
  bool asUnsigned =
      !type.isSignedInteger() && !number.isNegative() && number.isIntN(width);
  if (!number.isZero() && !asSigned && !asUnsigned)
    refuseNumber(number, type);
  return number.sextOrTrunc(width);
}

/// Converting to a format that lacks such a value aborts.
bool hasKindOf(const llvm::fltSemantics &format, double number) {
  if (std::isnan(number))
    return APFloat::semanticsHasNaN(format);
  if (std::isinf(number) && !APFloat::semanticsHasInf(format))
    return APFloat::semanticsHasNaN(format);
  return (number != 0 || APFloat::semanticsHasZero(format)) &&
         (!std::signbit(number) || APFloat::semanticsHasSignedRepr(format));
}

[[noreturn]] void refuseNumber(double number, Type type) {
  throw UsageError(nb::repr(nb::float_(number)).c_str(), " does not fit in ",
                   type);
}

/// It may be rounded, but not to zero, nor past the largest finite value.
APFloat fitted(double number, FloatType type) {
  const llvm::fltSemantics &format = type.getFloatSemantics();
  if (!hasKindOf(format, number))
    refuseNumber(number, type);
  APFloat given(number), rounded = given;
  bool isInexact;
  rounded.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
  // A format with neither infinity nor NaN saturates.
  bool saturates =
      !APFloat::semanticsHasNaN(format) &&
      std::abs(number) > APFloat::getLargest(format).convertToDouble();
  if (saturates || rounded.isInfinity() != given.isInfinity() ||
      rounded.isNaN() != given.isNaN() || rounded.isZero() != given.isZero())
    refuseNumber(number, type);
  return rounded;
}

/// An integer is not rounded.
APFloat fitted(const APInt &number, FloatType type) {
  APFloat exact(APFloat::getLargest(type.getFloatSemantics()));
  if (!hasKindOf(type.getFloatSemantics(),
                 number.isNegative() ? -1 : !number.isZero()) ||
      exact.convertFromAPInt(number, /*IsSigned=*/true,
                             APFloat::rmNearestTiesToEven) != APFloat::opOK)
    refuseNumber(number, type);
  return exact;
}

nb::object integerIn(nb::handle object) {
  PyObject *integer =
      PyIndex_Check(object.ptr()) ? PyNumber_Index(object.ptr()) : nullptr;
  PyErr_Clear();
  return nb::steal(integer);
}

Attribute numberAttribute(Type type, nb::handle number) {
  nb::object integer = integerIn(number);
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType && !type.isIntOrIndex())
    throw UsageError("there is no constant of ", type);
  if (integer && floatType)
    return FloatAttr::get(type, fitted(bitsOf(integer), floatType));
  if (integer)
    return IntegerAttr::get(type, fitted(bitsOf(integer), type));
  double real;
  if (!floatType || !nb::try_cast(number, real))
    reject(number,
           concat(floatType ? "a number" : "an int", " for ", type).c_str());
  return FloatAttr::get(type, fitted(real, floatType));
}

std::pair<Type, nb::handle> typeAndValueOf(const OfficialCall &call) {
  static const Keyword typeName("type"), valueName("value");
  auto *type = as<py::PyType>(call.get(0, typeName));
  return {type ? unwrap(type->get()) : Type(), call.get(1, valueName)};
}

nb::object makeInteger(const OfficialCall &call) {
  auto [type, value] = typeAndValueOf(call);
  nb::object integer = integerIn(value);
  if (!type || !integer)
    return call.proceed();
  if (!type.isIntOrIndex())
    throw UsageError("an int makes no attribute of ", type, "; ",
                     isa<FloatType>(type) ? "write it as a float, or " : "",
                     "use shapetools.constant(type, number)");
  APInt number = bitsOf(integer), bits = fitted(number, type);
  if (number.getBitWidth() == 64 && bits.getBitWidth() <= 64)
    return call.proceed();
  return toPython(Attribute(IntegerAttr::get(type, bits)));
}

nb::object readInteger(const OfficialCall &call) {
  if (auto *handle = as<py::PyAttribute>(call[0]))
    if (auto integer = dyn_cast<IntegerAttr>(unwrap(handle->get())))
      return pythonInteger(integer.getValue(),
                           !integer.getType().isUnsignedInteger());
  return call.proceed();
}

nb::object makeIntegerType(const OfficialCall &call) {
  static const Keyword widthName("width");
  if (int64_t width; nb::try_cast(call.get(0, widthName), width) &&
                     width > IntegerType::kMaxWidth)
    throw UsageError("an integer has at most ", IntegerType::kMaxWidth,
                     " bits");
  return call.proceed();
}

nb::object makeFloat(const OfficialCall &call) {
  auto [type, value] = typeAndValueOf(call);
  double number;
  if (auto floatType = dyn_cast_if_present<FloatType>(type))
    if (nb::try_cast(value, number) &&
        !hasKindOf(floatType.getFloatSemantics(), number))
      refuseNumber(number, type);
  return call.proceed();
}

} // namespace

Preconditions numberPreconditions() {
  return {{"make_integer", makeInteger},
          {"read_integer", readInteger},
          {"make_integer_type", makeIntegerType},
          {"make_float", makeFloat}};
}

void bindNumbers(nb::module_ &module) {
  module.def("number_attribute", converted(numberAttribute))
      .def("dense_attribute",
           [](py::PyType &type, std::vector<py::PyAttribute *> elements) {
             auto all = llvm::map_to_vector(
                 elements, [](auto *one) { return unwrap(one->get()); });
             // Not downcast, as the bindings have no class for complex
             // elements.
             return py::PyAttribute(
                 type.getContext(),
                 wrap(Attribute(DenseElementsAttr::get(
                     cast<ShapedType>(unwrap(type.get())), all))));
           });
}

} // namespace shapetools
