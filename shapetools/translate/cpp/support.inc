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

/// Returns `bits` as the number that it is in `type`. A true `i1` is 1.
template <typename T> static T toInteger(const APInt &bits, Type type) {
  bool isUnsigned = type.isInteger(1) || type.isUnsignedInteger();
  if constexpr (std::is_integral_v<T>) {
    SHAPETOOLS_REQUIRE(isUnsigned ? bits.isIntN(63) : bits.isSignedIntN(64));
    return isUnsigned ? bits.getZExtValue() : bits.getSExtValue();
  } else {
    return T(isUnsigned ? bits.zext(bits.getBitWidth() + 1) : bits);
  }
}

/// Returns the integer behind `value`, which may be a splat.
template <typename T = DynamicAPInt>
static std::optional<T> getConstantInt(Value value) {
  if (auto attr = dyn_cast_if_present<IntegerAttr>(getScalarConstant(value)))
    return toInteger<T>(attr.getValue(), attr.getType());
  return std::nullopt;
}

/// Returns the floating-point number behind `value`, which may be a splat.
static std::optional<double> getConstantFloat(Value value) {
  if (auto attr = dyn_cast_if_present<FloatAttr>(getScalarConstant(value)))
    return attr.getValueAsDouble();
  return std::nullopt;
}

/// Returns the number in `attr`, whatever the signedness of its type.
static DynamicAPInt getIntValue(IntegerAttr attr) {
  return toInteger<DynamicAPInt>(attr.getValue(), attr.getType());
}

/// Returns the number in an integer or a floating-point attribute. An integer
/// of more than 64 bits is rounded.
static long double getNumber(Attribute attr) {
  if (auto floatAttr = dyn_cast<FloatAttr>(attr))
    return floatAttr.getValueAsDouble();
  auto integer = cast<IntegerAttr>(attr);
  APInt bits = integer.getValue();
  bool isSigned =
      !isa<BoolAttr>(attr) && !integer.getType().isUnsignedInteger();
  bool fits = isSigned ? bits.isSignedIntN(64) : bits.isIntN(64);
  SHAPETOOLS_REQUIRE(fits);
  if (!fits)
    return bits.roundToDouble(isSigned);
  return isSigned ? static_cast<long double>(bits.getSExtValue())
                  : bits.getZExtValue();
}

/// Returns the elements of `attr`.
template <typename T = DynamicAPInt>
static SmallVector<T> getIntValues(DenseIntElementsAttr attr) {
  SmallVector<T> numbers;
  for (const APInt &element : attr)
    numbers.push_back(toInteger<T>(element, attr.getElementType()));
  return numbers;
}

/// Returns the elements of `attr`.
static SmallVector<double> getFloatValues(DenseFPElementsAttr attr) {
  SmallVector<double> numbers;
  for (const APFloat &element : attr)
    numbers.push_back(FloatAttr::getValueAsDouble(element));
  return numbers;
}

/// Returns the elements of a constant shape, tensor or vector of integers.
template <typename T = DynamicAPInt>
static std::optional<SmallVector<T>> getConstantInts(Value value) {
  auto attr = dyn_cast_if_present<DenseIntElementsAttr>(getConstantAttr(value));
  // A huge splat would fill the memory.
  if (!attr || (attr.isSplat() && attr.getNumElements() > (1 << 16)))
    return std::nullopt;
  return getIntValues<T>(attr);
}

/// Returns whether both are one value, or attributes of one number.
static bool isSameIndex(OpFoldResult lhs, OpFoldResult rhs) {
  if (isa<Value>(lhs) || isa<Value>(rhs))
    return lhs == rhs;
  return getConstantIntValue(lhs) == getConstantIntValue(rhs);
}

/// Returns `attr` if it is an integer other than a boolean.
static IntegerAttr getNonBoolIntegerAttr(Attribute attr) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attr);
  return integer && !isa<BoolAttr>(integer) ? integer : IntegerAttr();
}

/// Returns the element type of a shaped or a complex type.
static Type getElementTypeOfAny(Type type) {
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

/// Returns an element of a dense array or of dense elements, of integers.
static int64_t getIntElement(Attribute attr, int64_t index) {
  if (auto array = dyn_cast<DenseI32ArrayAttr>(attr))
    return elementAt(array.asArrayRef(), index);
  if (auto array = dyn_cast<DenseI64ArrayAttr>(attr))
    return elementAt(array.asArrayRef(), index);
  auto elements = cast<DenseIntElementsAttr>(attr);
  APInt bits = elements.getValues<APInt>()[wrapIndex(index, elements.size())];
  return toInteger<int64_t>(bits, elements.getElementType());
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

/// Returns `base` to the power of `exponent`, modulo `modulus`. A negative
/// exponent stands for a power of the inverse.
static DynamicAPInt powerModulo(DynamicAPInt base, DynamicAPInt exponent,
                                const DynamicAPInt &modulus) {
  if (exponent < 0) {
    DynamicAPInt x(1), y(0), lhs = floorMod(base, abs(modulus));
    for (DynamicAPInt rhs = abs(modulus); rhs != 0; std::swap(lhs, rhs)) {
      x -= lhs / rhs * y;
      lhs %= rhs;
      std::swap(x, y);
    }
    assert(lhs == 1 && "the base has no inverse");
    base = x;
  }
  DynamicAPInt result = floorMod(DynamicAPInt(1), modulus);
  for (exponent = abs(exponent); exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0)
      result = floorMod(result * base, modulus);
    base = floorMod(base * base, modulus);
  }
  return result;
}

/// Returns `number` rounded towards zero.
static DynamicAPInt truncateToInteger(long double number) {
  assert(std::isfinite(number) && "expected a finite number");
  if (number >= -0x1p63 && number < 0x1p63)
    return DynamicAPInt(static_cast<int64_t>(number));
  return DynamicAPInt(llvm::APIntOps::RoundDoubleToAPInt(number, 1026));
}

/// Returns the significand and the exponent of `number`.
static std::pair<double, int64_t> splitFloat(double number) {
  int exponent = 0;
  double significand = std::frexp(number, &exponent);
  return {significand, std::isfinite(number) ? exponent : 0};
}

/// Returns an integer of any size in two's complement.
template <typename T> static APInt getSignedBits(const T &number) {
  if constexpr (std::is_integral_v<T>) {
    return APInt(64, number, /*isSigned=*/true);
  } else {
    if (number >= INT64_MIN && number <= INT64_MAX)
      return getSignedBits(static_cast<int64_t>(number));
    std::string digits;
    llvm::raw_string_ostream stream(digits);
    stream << number;
    return APInt(4 * digits.size() + 1, digits, /*radix=*/10);
  }
}

/// Returns the nearest floating-point number.
static long double toLongDouble(const DynamicAPInt &number) {
  if (number >= INT64_MIN && number <= INT64_MAX)
    return static_cast<int64_t>(number);
  APFloat nearest(0.0);
  nearest.convertFromAPInt(getSignedBits(number), /*IsSigned=*/true,
                           APFloat::rmNearestTiesToEven);
  SHAPETOOLS_REQUIRE(nearest.isFinite());
  return nearest.convertToDouble();
}

/// Returns `number` as an attribute of an integer or index type of any width,
/// in which it must fit.
template <typename T>
static IntegerAttr getIntegerAttr(Type type, const T &number) {
  APInt bits = getSignedBits(number);
  unsigned width = type.isIndex() ? 64 : cast<IntegerType>(type).getWidth();
  assert((bits.isZero() ||
          (!type.isUnsignedInteger() && bits.isSignedIntN(width)) ||
          (!type.isSignedInteger() && bits.isNonNegative() &&
           bits.isIntN(width))) &&
         "the number does not fit");
  return IntegerAttr::get(type, bits.sextOrTrunc(width));
}

/// Returns `number` as an attribute of an integer, index or float type, in
/// which it must fit. Only a float may be rounded.
template <typename T> static TypedAttr getNumberAttr(Type type, T number) {
  auto floatType = dyn_cast<FloatType>(type);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::is_same_v<T, long double> && !floatType)
      return getIntegerAttr(type, static_cast<int64_t>(number));
    const llvm::fltSemantics &format =
        cast<FloatType>(type).getFloatSemantics();
    SHAPETOOLS_REQUIRE(APFloat::semanticsHasInf(format));
    APFloat value(static_cast<double>(number));
    bool isInexact;
    value.convert(format, APFloat::rmNearestTiesToEven, &isInexact);
    assert(value.isInfinity() == std::isinf(number) &&
           value.isZero() == (number == 0) && "the number does not fit");
    return FloatAttr::get(type, value);
  } else {
    if (!floatType)
      return getIntegerAttr(type, number);
    const llvm::fltSemantics &format = floatType.getFloatSemantics();
    SHAPETOOLS_REQUIRE(APFloat::semanticsHasInf(format));
    APFloat value = APFloat::getLargest(format);
    [[maybe_unused]] APFloat::opStatus status = value.convertFromAPInt(
        getSignedBits(number), /*IsSigned=*/true, APFloat::rmNearestTiesToEven);
    assert(status == APFloat::opOK && "the number does not fit");
    return FloatAttr::get(type, value);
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
    SHAPETOOLS_REQUIRE(!isa<BaseMemRefType>(type) &&
                       shapedType.hasStaticShape());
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

/// Creates a subview whose constant operands are static, and which has no
/// layout where it needs none.
static memref::SubViewOp createStaticSubView(OpBuilder &builder, Location loc,
                                             Value source,
                                             ArrayRef<OpFoldResult> offsets,
                                             ArrayRef<OpFoldResult> sizes,
                                             ArrayRef<OpFoldResult> strides) {
  SmallVector<OpFoldResult> folded[] = {llvm::to_vector(offsets),
                                        llvm::to_vector(sizes),
                                        llvm::to_vector(strides)};
  for (SmallVector<OpFoldResult> &indices : folded)
    (void)foldDynamicIndexList(indices);
  MemRefType type = memref::SubViewOp::inferResultType(
      cast<MemRefType>(source.getType()), folded[0], folded[1], folded[2]);
  auto [newStrides, offset] = type.getStridesAndOffset();
  assert(type.hasStaticShape() && ShapedType::isStaticShape(newStrides) &&
         "expected static sizes and strides");
  if (offset == 0 && newStrides == computeStrides(type.getShape()))
    type = MemRefType::Builder(type).setLayout({});
  return memref::SubViewOp::create(builder, loc, type, source, folded[0],
                                   folded[1], folded[2]);
}

/// Creates an op with empty regions. A null operand or attribute is left out.
template <typename OpTy>
static OpTy
createGenerically(OpBuilder &builder, Location loc, TypeRange types,
                  std::initializer_list<ValueRange> operands,
                  ArrayRef<std::pair<StringRef, Attribute>> attributes,
                  unsigned numRegions) {
  OperationState state(loc, OpTy::getOperationName(), {}, types);
  SmallVector<int32_t> sizes;
  for (ValueRange group : operands) {
    sizes.push_back(group.empty() || !group.front() ? 0 : group.size());
    state.addOperands(group.take_front(sizes.back()));
  }
  if (OpTy::template hasTrait<OpTrait::AttrSizedOperandSegments>())
    state.addAttribute("operandSegmentSizes",
                       builder.getDenseI32ArrayAttr(sizes));
  for (auto [name, attr] : attributes)
    if (attr)
      state.addAttribute(name, attr);
  while (state.regions.size() < numRegions)
    state.addRegion();
  return cast<OpTy>(builder.create(state));
}

/// Erases the ops that have been created after `previous`, and before `op`.
static void eraseOpsBetween(RewriterBase &rewriter, Operation *previous,
                            Operation *op) {
  while (op->getPrevNode() != previous)
    rewriter.eraseOp(op->getPrevNode());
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
