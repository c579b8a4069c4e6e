// Between data and the C++ types of upstream's helpers.
#pragma once

#include "helpers/call.h"

#include "llvm/ADT/APSInt.h"

namespace shapetools::helpers {

// Parameter types that say more than upstream's do.
struct Count {};
struct Attributes {};
template <typename T> struct Nullable {};

/// `Read<T>::from` gives nothing if the datum is no T.
template <typename T, typename = void> struct Read {
  static std::optional<T> from(Call &, const Datum &datum) {
    if (const T *held = datum.as<T>())
      return *held;
    return std::nullopt;
  }
};

template <typename T> auto read(Call &call, const Datum &datum) {
  return Read<T>::from(call, datum);
}

template <> struct Read<Count> {
  static std::optional<int64_t> from(Call &, const Datum &datum) {
    const int64_t *number = datum.as<int64_t>();
    if (number && llvm::isUInt<32>(*number))
      return *number;
    return std::nullopt;
  }
};

template <> struct Read<double> {
  static std::optional<double> from(Call &, const Datum &datum) {
    if (const int64_t *number = datum.as<int64_t>())
      return *number;
    const double *number = datum.as<double>();
    return number ? std::optional(*number) : std::nullopt;
  }
};

/// Builders return results, so a result stands for its op.
inline Operation *opIn(const Datum &datum) {
  if (const Value *value = datum.as<Value>())
    return value->getDefiningOp();
  return datum.as<Operation *>() ? *datum.as<Operation *>() : nullptr;
}

/// As in the builders, an op stands for its only result.
inline Value valueIn(const Datum &datum) {
  if (const Value *value = datum.as<Value>())
    return *value;
  Operation *op = opIn(datum);
  return op && op->getNumResults() == 1 ? op->getResult(0) : Value();
}

template <typename T>
constexpr bool isHandle =
    std::is_convertible_v<T, Operation *> || std::is_base_of_v<Value, T> ||
    std::is_base_of_v<Type, T> || std::is_base_of_v<Attribute, T>;

template <typename T> struct Read<T, std::enable_if_t<isHandle<T>>> {
  static std::optional<T> from(Call &, const Datum &datum) {
    T found = nullptr;
    if constexpr (std::is_same_v<T, Operation *>)
      found = opIn(datum);
    else if constexpr (std::is_convertible_v<T, Operation *>)
      found = dyn_cast_if_present<T>(opIn(datum));
    else if constexpr (std::is_base_of_v<Value, T>)
      found = dyn_cast_if_present<T>(valueIn(datum));
    else if (auto *held =
                 datum.as<std::conditional_t<std::is_base_of_v<Type, T>, Type,
                                             Attribute>>())
      found = dyn_cast<T>(*held);
    return found ? std::optional(found) : std::nullopt;
  }
};

template <typename T> struct Read<Nullable<T>> {
  static std::optional<T> from(Call &call, const Datum &datum) {
    return datum.isNone() ? T() : read<T>(call, datum);
  }
};

template <> struct Read<OpFoldResult> {
  static std::optional<OpFoldResult> from(Call &call, const Datum &datum) {
    if (const int64_t *number = datum.as<int64_t>())
      return OpFoldResult(Builder(call.context()).getIndexAttr(*number));
    Value value = valueIn(datum);
    return value ? std::optional<OpFoldResult>(value) : std::nullopt;
  }
};

/// An array attribute is a list too.
std::optional<List> itemsIn(const Datum &datum);

template <typename Item, typename Items>
std::optional<Items> readList(Call &call, const Datum &datum) {
  std::optional<List> list = itemsIn(datum);
  if (!list)
    return std::nullopt;
  Items items;
  for (const Datum &one : *list) {
    auto item = read<Item>(call, one);
    if (!item)
      return std::nullopt;
    items.push_back(std::move(*item));
  }
  return items;
}

template <typename T, unsigned N> struct Read<SmallVector<T, N>> {
  static constexpr auto from = readList<T, SmallVector<T, N>>;
};

template <> struct Read<Attributes> {
  static constexpr auto from =
      readList<Nullable<Attribute>, SmallVector<Attribute>>;
};

template <> struct Read<std::reference_wrapper<const llvm::fltSemantics>> {
  static std::optional<std::reference_wrapper<const llvm::fltSemantics>>
  from(Call &, const Datum &datum) {
    if (auto *held = datum.as<const llvm::fltSemantics *>())
      return std::cref(**held);
    return std::nullopt;
  }
};

template <typename T> T &unwrapped(T &argument) { return argument; }
template <typename T> T &unwrapped(std::reference_wrapper<T> &argument) {
  return argument;
}

/// Without its namespace, as Python has it.
template <typename T> StringRef classNameOf() {
  StringRef name = llvm::getTypeName<T>(); // GCC leaves out `llvm::`.
  return name.substr(name.rfind(':') + 1);
}

template <typename T> struct Read<T, std::enable_if_t<std::is_enum_v<T>>> {
  static std::optional<T> from(Call &, const Datum &datum) {
    const Member *member = datum.as<Member>();
    if (member && member->kind == classNameOf<T>())
      return static_cast<T>(member->number);
    return std::nullopt;
  }
};

template <typename T> bool isKind(const Datum &datum) {
  const Kind *kind = datum.as<Kind>();
  if constexpr (std::is_convertible_v<T, Operation *>)
    return kind && kind->name == T::getOperationName();
  else
    return kind && kind->name == classNameOf<T>();
}

// Results. A null handle is None.

template <typename T> Datum give(T &&value);

template <typename T> Datum giveHandle(T handle) {
  return handle ? Datum{handle} : Datum();
}

inline Datum giveFolded(OpFoldResult folded) {
  if (auto value = dyn_cast_if_present<Value>(folded))
    return {value};
  return giveHandle(dyn_cast_if_present<Attribute>(folded));
}

inline Datum giveIndex(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return {value};
  if (auto integer = dyn_cast<IntegerAttr>(cast<Attribute>(index)))
    return {integer.getInt()};
  throw UsageError("the result is poison, as that of a division by 0 is");
}

template <typename T>
using IsOptional = decltype(std::declval<T>().has_value());
template <typename T> using IsTuple = decltype(std::tuple_size<T>::value);
template <typename T> using IsRange = decltype(std::declval<T &>().begin());

template <typename T> Datum give(T &&value) {
  using Plain = std::decay_t<T>;
  if constexpr (llvm::is_one_of<Plain, bool, std::string, APInt, APFloat,
                                llvm::SmallBitVector>::value) {
    return {value};
  } else if constexpr (std::is_same_v<Plain, APSInt>) {
    return {APInt(value)};
  } else if constexpr (std::is_floating_point_v<Plain>) {
    return {double(value)};
  } else if constexpr (std::is_unsigned_v<Plain>) {
    return {uint64_t(value)};
  } else if constexpr (std::is_integral_v<Plain>) {
    return {int64_t(value)};
  } else if constexpr (std::is_enum_v<Plain>) {
    return {Member{classNameOf<Plain>().str(), int64_t(value)}};
  } else if constexpr (std::is_same_v<Plain, llvm::fltSemantics>) {
    return {&value};
  } else if constexpr (std::is_same_v<Plain, OpFoldResult>) {
    return giveIndex(value);
  } else if constexpr (llvm::is_one_of<Plain, Operation, OpOperand>::value) {
    return {&value};
  } else if constexpr (std::is_convertible_v<Plain, Operation *>) {
    return giveHandle<Operation *>(value);
  } else if constexpr (std::is_base_of_v<Value, Plain>) {
    return giveHandle<Value>(value);
  } else if constexpr (std::is_base_of_v<Type, Plain>) {
    return giveHandle<Type>(value);
  } else if constexpr (std::is_base_of_v<Attribute, Plain>) {
    return giveHandle<Attribute>(value);
  } else if constexpr (llvm::is_detected<IsOptional, Plain>::value) {
    return value ? give(*value) : Datum();
  } else if constexpr (llvm::is_detected<IsTuple, Plain>::value) {
    return std::apply(
        [](auto &...items) { return Datum{Tuple{List{give(items)...}}}; },
        value);
  } else if constexpr (llvm::is_detected<IsRange, Plain>::value) {
    List items;
    for (auto &&item : value)
      items.push_back(give(item));
    return {std::move(items)};
  } else {
    return giveHandle(value);
  }
}

/// A Python function of numbers.
template <typename Result, typename... Parameters> struct Callback {
  Result operator()(const Parameters &...numbers) const {
    Datum result = function({give(numbers)...});
    if constexpr (llvm::is_detected<IsOptional, Result>::value)
      return result.isNone() ? Result()
                             : numberIn<typename Result::value_type>(result);
    else
      return numberIn<Result>(result);
  }

  template <typename Number> static Number numberIn(const Datum &result) {
    if (!result.as<Number>())
      throw UsageError("the function must return an ", classNameOf<Number>());
    return *result.as<Number>();
  }

  Function function;
};

template <typename Result, typename Parameter> struct Conversion {
  Result operator()(const Parameter &number, bool &) const {
    return Callback<Result, Parameter>{function}(number);
  }

  Function function;
};

template <typename T> using HasFunction = decltype(T::function);
template <typename T>
struct Read<T, std::enable_if_t<llvm::is_detected<HasFunction, T>::value>> {
  static std::optional<T> from(Call &, const Datum &datum) {
    const Function *function = datum.as<Function>();
    return function ? std::optional(T{*function}) : std::nullopt;
  }
};

} // namespace shapetools::helpers
