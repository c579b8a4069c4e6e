// What a natively compiled rule finds in place of upstream's rewriter, and the
// tests for all that would raise in Python. If one fails, Python takes over.
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/DynamicAPInt.h"

using namespace mlir;
using shapetools::NativeHost;

namespace {
struct HandOver {};
} // namespace

void handOver() { throw HandOver(); }

#define SHAPETOOLS_REQUIRE assert

namespace {

thread_local NativeHost *currentHost;
thread_local Operation *currentRoot;

template <typename T> T present(T &&value) {
  assert(value);
  return std::forward<T>(value);
}

template <typename T> T nonZero(T value) {
  assert(value != 0);
  return value;
}

ShapedType ranked(ShapedType type) {
  assert(type.hasRank());
  return type;
}

Value onlyResult(Operation *op) {
  assert(op->getNumResults() == 1);
  return op->getResult(0);
}

int64_t narrowed(const DynamicAPInt &number) {
  assert(number >= INT64_MIN && number <= INT64_MAX);
  return int64_t(number);
}

Type numeric(Type type) {
  assert(type.isIntOrFloat());
  return type;
}

int64_t validWidth(int64_t width) {
  assert(width >= 0 && width <= IntegerType::kMaxWidth);
  return width;
}

int64_t affordable(int64_t count) {
  assert(count < 1 << 26);
  return count;
}

/// Whether `IntegerAttr::get` keeps the number. It truncates, and extends a
/// negative one with zeros.
bool isExactIn(Type type, int64_t number) {
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  if (number < 0)
    return width <= 64 && !type.isUnsignedInteger() &&
           llvm::isIntN(width, number);
  return type.isSignedInteger() ? llvm::isIntN(width, number)
                                : llvm::isUIntN(width, number);
}

/// In place of `T::get`, which asserts inside MLIR's library.
template <typename T, typename First, typename... Rest>
T checked(First first, Rest... rest) {
  if constexpr (std::is_same_v<T, IntegerAttr>) {
    assert(first.isIntOrIndex());
    if constexpr ((std::is_integral_v<Rest> && ...))
      assert(isExactIn(first, rest...));
    return T::get(first, rest...);
  } else if constexpr (std::is_same_v<T, FloatAttr>) {
    assert(isa<FloatType>(first));
    return T::get(first, rest...);
  } else if constexpr (std::is_same_v<T, DenseElementsAttr>) {
    ArrayRef<Attribute> elements(rest...);
    ShapedType type = first;
    assert(type.hasStaticShape());
    assert(elements.size() == 1 || elements.size() == type.getNumElements());
    for (Attribute element : elements)
      assert(cast<TypedAttr>(element).getType() == type.getElementType());
    return T::get(type, elements);
  } else {
    std::optional<ScopedDiagnosticHandler> quiet;
    auto silently = [&] {
      quiet.emplace(currentRoot->getContext(), [](Diagnostic &) {});
      return emitError(currentRoot->getLoc());
    };
    return present(T::getChecked(function_ref<InFlightDiagnostic()>(silently),
                                 first, rest...));
  }
}

/// In each function that can call itself.
struct Depth {
  Depth() {
    assert(count < 500);
    ++count;
  }
  ~Depth() { --count; }
  static inline thread_local int count = 0;
};

/// In each loop that need not end soon.
void keepGoing() {
  static thread_local unsigned turns = 0;
  if (++turns % 4096 == 0)
    currentHost->poll();
}

class NativeRewriter : public OpBuilder {
public:
  NativeRewriter(Operation *root, NativeHost &host)
      : OpBuilder(root), host(host) {}

  LogicalResult notifyMatchFailure(Operation *, const Twine &reason) {
    if (host.reason)
      *host.reason = reason.str();
    return failure();
  }
  LogicalResult notifyMatchFailure(Operation *op,
                                   function_ref<void(Diagnostic &)> explain) {
    if (host.reason) {
      Diagnostic diagnostic(op->getLoc(), DiagnosticSeverity::Remark);
      explain(diagnostic);
      *host.reason = diagnostic.str();
    }
    return failure();
  }

  void replaceOp(Operation *op, ValueRange values) {
    assert(llvm::all_of(values, [](Value value) { return bool(value); }));
    host.replace(op, values);
  }
  void replaceOp(Operation *op, Operation *other) {
    host.replace(op, other->getResults());
  }
  void eraseOp(Operation *op) { host.erase(op); }
  void eraseBlock(Block *block) { host.eraseBlock(block); }
  template <typename Edit> void modifyOpInPlace(Operation *op, Edit edit) {
    host.modify(op);
    edit();
  }
  void replaceAllUsesWith(Value from, Value to) {
    host.replaceUses(from, to, [](OpOperand &) { return true; });
  }
  void replaceUsesWithIf(Value from, Value to,
                         function_ref<bool(OpOperand &)> where) {
    host.replaceUses(from, to, where);
  }

  void setInsertionPoint(Operation *op) { placeAt(op->getBlock(), op); }
  void setInsertionPointAfter(Operation *op) {
    placeAt(op->getBlock(), op->getNextNode());
  }
  void setInsertionPointToStart(Block *block) {
    placeAt(block, block->empty() ? nullptr : &block->front());
  }
  void setInsertionPointToEnd(Block *block) {
    placeAt(block, host.erasedTerminator(block));
  }
  Operation *clone(Operation &op) {
    Block *block = getInsertionBlock();
    return host.clone(&op, block, anchorOf(block, getInsertionPoint()));
  }
  template <typename OpTy, typename... Arguments>
  Value createOrFold(Location loc, Arguments &&...arguments) {
    return host.foldNew(
        OpTy::create(*this, loc, std::forward<Arguments>(arguments)...));
  }

  void moveOpBefore(Operation *op, Operation *other) {
    host.moveOp(op, other->getBlock(), other);
  }
  void moveOpAfter(Operation *op, Operation *other) {
    host.moveOp(op, other->getBlock(), other->getNextNode());
  }
  void moveOpBefore(Operation *op, Block *block, Block::iterator position) {
    Operation *anchor = anchorOf(block, position);
    host.moveOp(op, block, anchor ? anchor : host.erasedTerminator(block));
  }
  void inlineBlockBefore(Block *source, Operation *op, ValueRange values = {}) {
    host.inlineBlock(source, op->getBlock(), op, values);
  }
  void mergeBlocks(Block *source, Block *block, ValueRange values = {}) {
    host.inlineBlock(source, block, nullptr, values);
  }
  void moveBlockBefore(Block *block, Region *region,
                       Region::iterator position) {
    host.moveBlock(block, region, anchorOf(region, position));
  }
  void inlineRegionBefore(Region &source, Region &region,
                          Region::iterator position) {
    for (Block *block : llvm::to_vector(llvm::make_pointer_range(source)))
      moveBlockBefore(block, &region, position);
  }
  Block *newBlock(Region *region, TypeRange types, Block *before = nullptr) {
    return host.createBlock(region, before, types);
  }
  Block *splitBlock(Block *, Block::iterator position) {
    return host.splitBlock(&*position);
  }

private:
  template <typename Parent, typename Iterator>
  static auto anchorOf(Parent *parent, Iterator position)
      -> decltype(&*position) {
    return position == parent->end() ? nullptr : &*position;
  }

  void placeAt(Block *block, Operation *anchor) {
    assert(block);
    host.watch(block, anchor);
    OpBuilder::setInsertionPoint(block,
                                 anchor ? anchor->getIterator() : block->end());
  }

  NativeHost &host;
};

#define PatternRewriter NativeRewriter

template <typename Call>
NativeHost::Outcome guarded(Operation *op, NativeHost &host, Call call) {
  currentRoot = op;
  currentHost = &host;
  try {
    return call() ? NativeHost::Returned : NativeHost::Declined;
  } catch (const HandOver &) {
    return NativeHost::HandsOver;
  }
}

template <typename OpTy> OpTy asRoot(Operation *op) {
  if constexpr (std::is_pointer_v<OpTy>)
    return op;
  else
    return OpTy(op);
}

template <typename OpTy>
NativeHost::Outcome runPattern(Operation *op, NativeHost &host,
                               SmallVectorImpl<OpFoldResult> &,
                               LogicalResult (*rule)(NativeRewriter &, OpTy)) {
  NativeRewriter rewriter(op, host);
  return guarded(op, host,
                 [&] { return succeeded(rule(rewriter, asRoot<OpTy>(op))); });
}

template <typename Result, typename OpTy, typename Adaptor, typename... Rest>
NativeHost::Outcome runFolder(Operation *op, NativeHost &host,
                              SmallVectorImpl<OpFoldResult> &folded,
                              Result (*rule)(OpTy, Adaptor, Rest...)) {
  SmallVector<Attribute> constants(op->getNumOperands());
  for (auto [operand, constant] : llvm::zip(op->getOperands(), constants))
    (void)matchPattern(operand, m_Constant(&constant));
  Adaptor adaptor(constants, OpTy(op));
  return guarded(op, host, [&] {
    if constexpr (sizeof...(Rest)) {
      return succeeded(rule(OpTy(op), adaptor, folded));
    } else {
      OpFoldResult result = rule(OpTy(op), adaptor);
      if (result && result != OpFoldResult(op->getResult(0)))
        folded.push_back(result);
      return bool(result);
    }
  });
}

} // namespace
