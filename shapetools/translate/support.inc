// What Python and shapetools have, and MLIR lacks. Each paragraph is copied
// into the output that uses the name which it defines first. A line of
// SHAPETOOLS_REQUIRE is kept only for `native`, where it falls back on Python.

/// Returns the attribute behind `value`, if a constant defines it.
static Attribute getConstantAttr(Value value) {
  Attribute attr;
  (void)matchPattern(value, m_Constant(&attr));
  return attr;
}

/// Returns the constant behind `value`, where a splat stands for its element.
static Attribute getScalarConstant(Value value) {
  Attribute attr = getConstantAttr(value);
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(attr))
    return splat.getSplatValue<Attribute>();
  return attr;
}

/// Returns `bits` as a number, if it fits. A true `i1` is 1.
static std::optional<int64_t> getNumber(const APInt &bits, Type type) {
  bool isUnsigned = type.isInteger(1) || type.isUnsignedInteger();
  bool fits = isUnsigned ? bits.isIntN(63) : bits.isSignedIntN(64);
  SHAPETOOLS_REQUIRE(fits);
  if (!fits)
    return std::nullopt;
  return isUnsigned ? int64_t(bits.getZExtValue()) : bits.getSExtValue();
}

/// Returns the integer behind `value`, which may be a splat.
static std::optional<int64_t> getConstantInt(Value value) {
  auto attr = dyn_cast_if_present<IntegerAttr>(getScalarConstant(value));
  return attr ? getNumber(attr.getValue(), attr.getType()) : std::nullopt;
}

/// Returns the floating-point number behind `value`, which may be a splat.
static std::optional<double> getConstantFloat(Value value) {
  if (auto attr = dyn_cast_if_present<FloatAttr>(getScalarConstant(value)))
    return attr.getValueAsDouble();
  return std::nullopt;
}

/// Returns the elements of a constant shape, tensor or vector of integers.
static std::optional<SmallVector<int64_t>> getConstantInts(Value value) {
  auto attr = dyn_cast_if_present<DenseIntElementsAttr>(getConstantAttr(value));
  // A huge splat would fill the memory.
  if (!attr || (attr.isSplat() && attr.getNumElements() > (1 << 16)))
    return std::nullopt;
  SmallVector<int64_t> numbers;
  for (const APInt &element : attr) {
    std::optional<int64_t> number = getNumber(element, attr.getElementType());
    if (!number)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// Returns the number in `attr`, whatever the signedness of its type.
static int64_t getIntValue(IntegerAttr attr) {
  bool isUnsigned = attr.getType().isUnsignedInteger();
  SHAPETOOLS_REQUIRE(!isUnsigned || attr.getValue().isIntN(63));
  return isUnsigned ? attr.getUInt() : attr.getValue().getSExtValue();
}

/// Returns the elements of `attr`. A true `i1` is 1.
static SmallVector<int64_t> getIntValues(DenseIntElementsAttr attr) {
  SmallVector<int64_t> numbers;
  for (const APInt &element : attr)
    numbers.push_back(*getNumber(element, attr.getElementType()));
  return numbers;
}

/// Returns `attr` if it is an integer other than a boolean.
static IntegerAttr getNonBoolIntegerAttr(Attribute attr) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attr);
  return integer && !isa<BoolAttr>(integer) ? integer : IntegerAttr();
}

/// Returns the element type of a shaped or a complex type.
static Type getShapedOrComplexElementType(Type type) {
  if (auto complexType = dyn_cast<ComplexType>(type))
    return complexType.getElementType();
  return cast<ShapedType>(type).getElementType();
}

/// Returns the op that defines `value`, if it is of one of the given kinds.
template <typename... OpTys> static Operation *getDefiningOpOf(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<OpTys...>(op) ? op : nullptr;
}

/// Returns the op that defines `value`, if it has the given trait.
template <template <typename> class Trait>
static Operation *getDefiningOpWithTrait(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<Trait>() ? op : nullptr;
}

/// Returns the positions of the inits among the operands of `op`.
static SmallVector<int64_t> getInitPositions(Operation *op) {
  SmallVector<int64_t> positions;
  for (OpOperand &init :
       cast<DestinationStyleOpInterface>(op).getDpsInitsMutable())
    positions.push_back(init.getOperandNumber());
  return positions;
}

/// Returns `index` into `size` elements, where a negative one is from the end.
static int64_t wrapIndex(int64_t index, int64_t size) {
  assert(index >= -size && index < size && "index out of range");
  return index < 0 ? index + size : index;
}

/// Returns an element of `range`. A negative `index` is from the end.
template <typename Range>
static decltype(auto) elementAt(Range &&range, int64_t index) {
  return *std::next(range.begin(), wrapIndex(index, llvm::range_size(range)));
}

/// Returns the elements in [start, stop). Negative bounds are from the end, and
/// those out of range are clamped.
template <typename T, typename Range>
static SmallVector<T> sliceOf(Range &&range, int64_t start,
                              int64_t stop = INT64_MAX) {
  int64_t size = llvm::range_size(range);
  auto position = [&](int64_t bound) {
    return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
  };
  int64_t first = position(start), last = std::max(first, position(stop));
  return SmallVector<T>(std::next(range.begin(), first),
                        std::next(range.begin(), last));
}

/// Returns the position of the first `element`, which must be there.
template <typename Range, typename T>
static int64_t positionOf(Range &&range, const T &element) {
  auto it = llvm::find(range, element);
  assert(it != range.end() && "element not found");
  return std::distance(range.begin(), it);
}

/// Removes an element and returns it. A negative `index` is from the end.
template <typename T>
static T popAt(SmallVectorImpl<T> &elements, int64_t index) {
  auto *it = elements.begin() + wrapIndex(index, elements.size());
  T element = std::move(*it);
  elements.erase(it);
  return element;
}

/// Returns the remainder of a division that rounds down. It has the sign of
/// `rhs`.
template <typename T> static T floorMod(const T &lhs, const T &rhs) {
  assert(rhs != 0 && "division by zero");
  T remainder = rhs == -1 ? T(0) : lhs % rhs;
  return remainder != 0 && (remainder < 0) != (rhs < 0) ? remainder + rhs
                                                        : remainder;
}

/// Returns `base` to the power of `exponent`.
static DynamicAPInt powerOf(DynamicAPInt base, int64_t exponent) {
  assert(exponent >= 0 && "negative exponent");
  DynamicAPInt result(1);
  for (; exponent; exponent /= 2, base = exponent ? base * base : base)
    if (exponent % 2)
      result *= base;
  return result;
}

/// Applies `function` to the bits of two numbers in two's complement.
template <typename Function>
static DynamicAPInt applyBitwise(const DynamicAPInt &lhs,
                                 const DynamicAPInt &rhs, Function function) {
  if (lhs >= INT64_MIN && lhs <= INT64_MAX && rhs >= INT64_MIN &&
      rhs <= INT64_MAX)
    return DynamicAPInt(function(int64_t(lhs), int64_t(rhs)));
  DynamicAPInt word(int64_t(1) << 32);
  return applyBitwise(floorDiv(lhs, word), floorDiv(rhs, word), function) *
             word +
         function(int64_t(mod(lhs, word)), int64_t(mod(rhs, word)));
}

/// Returns `number` rounded towards zero.
static DynamicAPInt truncateToInteger(double number) {
  assert(std::isfinite(number) && "expected a finite number");
  if (std::abs(number) < 0x1p62)
    return DynamicAPInt(static_cast<int64_t>(number));
  return DynamicAPInt(llvm::APIntOps::RoundDoubleToAPInt(number, 1026));
}

/// Returns an integer of any size in two's complement.
template <typename T> static APInt getSignedBits(const T &number) {
  if constexpr (std::is_integral_v<T>) {
    return APInt(64, number, /*isSigned=*/true);
  } else {
    std::string digits;
    llvm::raw_string_ostream stream(digits);
    stream << number;
    return APInt(4 * digits.size() + 1, digits, /*radix=*/10);
  }
}

/// Returns `number` as an attribute of an integer, index or float type, in
/// which it must fit. Only a float may be rounded.
template <typename T> static TypedAttr getNumberAttr(Type type, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    const llvm::fltSemantics &format =
        cast<FloatType>(type).getFloatSemantics();
    SHAPETOOLS_REQUIRE(APFloat::semanticsHasInf(format));
    APFloat value(number);
    bool isInexact;
    value.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
    assert(value.isInfinity() == std::isinf(number) &&
           value.isZero() == (number == 0) && "the number does not fit");
    return FloatAttr::get(type, value);
  } else {
    APInt bits = getSignedBits(number);
    if (auto floatType = dyn_cast<FloatType>(type)) {
      const llvm::fltSemantics &format = floatType.getFloatSemantics();
      SHAPETOOLS_REQUIRE(APFloat::semanticsHasInf(format));
      APFloat value = APFloat::getLargest(format);
      [[maybe_unused]] APFloat::opStatus status = value.convertFromAPInt(
          bits, /*IsSigned=*/true, APFloat::rmNearestTiesToEven);
      assert(status == APFloat::opOK && "the number does not fit");
      return FloatAttr::get(type, value);
    }
    unsigned width = type.isIndex() ? 64 : cast<IntegerType>(type).getWidth();
    assert((bits.isZero() ||
            (!type.isUnsignedInteger() && bits.isSignedIntN(width)) ||
            (!type.isSignedInteger() && bits.isNonNegative() &&
             bits.isIntN(width))) &&
           "the number does not fit");
    return IntegerAttr::get(type, bits.sextOrTrunc(width));
  }
}

/// Creates a constant of a scalar type, or a splat of a static one.
template <typename T>
static Value createConstant(OpBuilder &builder, Location loc, Type type,
                            T number) {
  auto shapedType = dyn_cast<ShapedType>(type);
  TypedAttr attr =
      getNumberAttr(shapedType ? shapedType.getElementType() : type, number);
  if (shapedType) {
    SHAPETOOLS_REQUIRE(!isa<BaseMemRefType>(type));
    attr = DenseElementsAttr::get(shapedType, Attribute(attr));
  }
  if (!type.isSignedInteger() && !type.isUnsignedInteger())
    return arith::ConstantOp::create(builder, loc, attr);
  Type signless = builder.getIntegerType(type.getIntOrFloatBitWidth());
  Value bits = createConstant(builder, loc, signless, number);
  return UnrealizedConversionCastOp::create(builder, loc, type, bits)
      .getResult(0);
}

/// Creates a constant with the type and the sizes of `like`.
template <typename T>
static Value createConstantLike(OpBuilder &builder, Location loc, Value like,
                                T number) {
  auto type = dyn_cast<TensorType>(like.getType());
  if (!type || type.hasStaticShape())
    return createConstant(builder, loc, like.getType(), number);
  Value scalar = createConstant(builder, loc, type.getElementType(), number);
  if (type.hasRank()) {
    SmallVector<Value> sizes;
    for (int64_t dim = 0; dim < type.getRank(); ++dim)
      if (type.isDynamicDim(dim))
        sizes.push_back(tensor::DimOp::create(builder, loc, like, dim));
    return tensor::SplatOp::create(builder, loc, type, scalar, sizes);
  }
  Value extents = shape::ShapeOfOp::create(builder, loc, like);
  Value size = shape::NumElementsOp::create(builder, loc, extents);
  Type rowType =
      type.cloneWith(ArrayRef(ShapedType::kDynamic), type.getElementType());
  Value row = tensor::SplatOp::create(builder, loc, rowType, scalar, size);
  return tensor::ReshapeOp::create(builder, loc, type, row, extents);
}

/// Returns an array of arrays of integers.
static ArrayAttr getIndexListArrayAttr(Builder &builder,
                                       ArrayRef<SmallVector<int64_t>> lists) {
  SmallVector<Attribute> arrays;
  for (ArrayRef<int64_t> list : lists)
    arrays.push_back(builder.getI64ArrayAttr(list));
  return builder.getArrayAttr(arrays);
}

/// Adds a block to `region`, and leaves the insertion point where it is.
static Block *addBlock(OpBuilder &builder, Location loc, Region *region,
                       TypeRange types, Block *before = nullptr) {
  OpBuilder::InsertionGuard guard(builder);
  SmallVector<Location> locs(types.size(), loc);
  return builder.createBlock(
      region, before ? before->getIterator() : region->end(), types, locs);
}

/// Moves a new op into the nearest symbol table, and returns its name there.
static StringRef addSymbol(RewriterBase &rewriter, Operation *op) {
  Operation *table = SymbolTable::getNearestSymbolTable(op->getParentOp());
  Operation *next =
      table->getRegion(0).front().findAncestorOpInBlock(*op->getNextNode());
  StringAttr name = SymbolTable::getSymbolName(op), wanted = name;
  op->removeAttr(SymbolTable::getSymbolAttrName());
  for (int suffix = 0; SymbolTable::lookupSymbolIn(table, name); ++suffix)
    name = rewriter.getStringAttr(wanted.getValue() + "_" + Twine(suffix));
  SymbolTable::setSymbolName(op, name);
  rewriter.moveOpBefore(op, next);
  return name;
}

/// Returns what `type` is converted to, which must be one type.
static Type convertToOneType(const TypeConverter &converter, Type type) {
  Type converted = converter.convertType(type);
  assert(converted && "expected a 1:1 conversion");
  return converted;
}

/// Returns all the types that `types` are converted to.
static SmallVector<Type> convertAllTypes(const TypeConverter &converter,
                                         TypeRange types) {
  SmallVector<Type> converted;
  (void)converter.convertTypes(types, converted);
  return converted;
}

namespace {
/// Replacements and erasures that wait until the IR is no longer read.
struct DeferredEdits {
  void replaceOp(Operation *op, ValueRange values) {
    replacements.emplace_back(op, values);
    eraseOp(op);
  }
  void eraseOp(Operation *op) { dead.insert(op); }
  void eraseBlock(Block *block) { deadBlocks.insert(block); }
  void apply(RewriterBase &rewriter) {
    IRMapping replaced;
    for (auto &[op, values] : replacements) {
      for (Value &value : values)
        while (Value newer = replaced.lookupOrNull(value))
          value = newer;
      SHAPETOOLS_REQUIRE(ValueRange(values).getTypes() == op->getResultTypes());
      rewriter.replaceAllOpUsesWith(op, values);
      replaced.map(op->getResults(), values);
    }
    for (Block *block : deadBlocks)
      dead.insert_range(llvm::make_pointer_range(*block));
    // What is nested goes with its parent, and users go before what they use.
    SmallVector<Operation *> ops = llvm::filter_to_vector(dead, [&](auto *op) {
      return llvm::none_of(
          dead, [&](auto *other) { return other->isProperAncestor(op); });
    });
    while (!ops.empty()) {
      auto it = llvm::find_if(llvm::reverse(ops),
                              [](Operation *op) { return op->use_empty(); });
      assert(it != ops.rend() && "an erased op is still used");
      rewriter.eraseOp(*it);
      ops.erase(std::prev(it.base()));
    }
    for (Block *block : deadBlocks)
      rewriter.eraseBlock(block);
  }
  SmallVector<std::pair<Operation *, SmallVector<Value>>> replacements;
  SetVector<Operation *> dead;
  SetVector<Block *> deadBlocks;
};
} // namespace
