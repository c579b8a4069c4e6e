// The rows of shapetools/helpers/, which the build turns into helper_rows.inc.
#include "helpers/data.h"

#include "helper_rows.inc"

#define SHAPETOOLS_NEED(condition, ...)                                        \
  (static_cast<bool>(condition) ? void(0)                                      \
                                : throw shapetools::UsageError(__VA_ARGS__))
#include "helpers/checks.inc"

namespace shapetools::helpers {
using namespace checks;

std::optional<List> itemsIn(const Datum &datum) {
  Attribute attribute =
      datum.as<Attribute>() ? *datum.as<Attribute>() : nullptr;
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attribute))
    return itemsIn(give(array.asArrayRef()));
  if (auto array = dyn_cast_if_present<DenseI32ArrayAttr>(attribute))
    return itemsIn(give(array.asArrayRef()));
  if (auto array = dyn_cast_if_present<ArrayAttr>(attribute))
    return itemsIn(give(array.getValue()));
  return datum.as<List>() ? std::optional(*datum.as<List>()) : std::nullopt;
}

/// In Python, as `repr` shows it.
static std::string toText(const APInt &number) {
  bool isSigned = number.getBitWidth() > 1 && number.isNegative();
  return concat("APInt(", number.getBitWidth(), ", ",
                llvm::toString(number, 10, isSigned),
                isSigned ? ", is_signed=True)" : ")");
}

static std::string toText(const APFloat &number) {
  SmallString<16> digits;
  number.toString(digits);
  return concat("<APFloat ", digits, " of ",
                APFloat::getSizeInBits(number.getSemantics()), " bits>");
}

static std::string toText(const llvm::SmallBitVector &flags) {
  std::string text;
  for (size_t position = 0; position < flags.size(); ++position)
    text += flags[position] ? '1' : '0';
  return concat("<SmallBitVector ", text, ">");
}

#define ARGUMENT(position, name, ...)                                          \
  auto read##position = read<__VA_ARGS__>(call, call.arguments[position]);     \
  if (!read##position)                                                         \
    return call.refuse(position);                                              \
  auto &name = unwrapped(*read##position)
#define KIND(position, name, ...)                                              \
  using name = __VA_ARGS__;                                                    \
  if (!isKind<name>(call.arguments[position]))                                 \
  return call.refuse(position)

ArrayRef<Row> rows() {
  static const Row all[] = {
#define ROWS
#include "helper_rows.inc"
  };
  return all;
}

#undef ARGUMENT
#undef KIND
#undef ROWS

} // namespace shapetools::helpers
