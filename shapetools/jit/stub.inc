// What a natively compiled rule finds in place of upstream's rewriter, and the
// tests for all that would raise in Python. If one fails, Python takes over.
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/DynamicAPInt.h"

using namespace mlir;
using namespace shapetools::checks;
using shapetools::JitRuntime;

namespace {
struct FallBack {};
} // namespace

void fallBack() { throw FallBack(); }

#define SHAPETOOLS_REQUIRE assert

namespace {

thread_local JitRuntime *currentHost;
thread_local Operation *currentRoot;

template <typename T> T present(T &&value) {
  assert(value);
  return std::forward<T>(value);
}

template <typename T> T nonZero(T value) {
  assert(value != 0);
  return value;
}

template <typename T> T natural(T value) {
  assert(value >= 0);
  return value;
}

double finiteNumber(double value) {
  assert(std::isfinite(value));
  return value;
}

template <typename T> T ranked(T type) {
  assert(type.hasRank());
  return type;
}

template <typename T> T ranked(T type, int64_t dim) {
  inRange(dim, ranked(type).getRank());
  return type;
}

Value onlyResult(Operation *op) {
  assert(op->getNumResults() == 1);
  return op->getResult(0);
}

template <typename T> int64_t narrowed(const T &number) {
  assert(number <= INT64_MAX && (std::is_unsigned_v<T> || number >= INT64_MIN));
  return int64_t(number);
}

int64_t affordable(int64_t count) {
  assert(count < 1 << 26);
  return count;
}

/// `IntegerAttr::get` truncates, and extends a negative number with zeros.
IntegerAttr checkedIntegerAttr(Type type, int64_t number) {
  assert(type.isIntOrIndex());
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  bool isSigned = number < 0 || type.isSignedInteger();
  assert(number >= 0 || (width <= 64 && !type.isUnsignedInteger()));
  assert(isSigned ? llvm::isIntN(width, number) : llvm::isUIntN(width, number));
  return IntegerAttr::get(type, number);
}

FloatAttr checkedFloatAttr(Type type, double number) {
  isComplete(cast<FloatType>(type).getFloatSemantics());
  return FloatAttr::get(type, number);
}

/// In place of `T::get`, which asserts inside MLIR's library.
template <typename T, typename... Arguments> T checked(Arguments... arguments) {
  std::optional<ScopedDiagnosticHandler> quiet;
  auto silently = [&] {
    quiet.emplace(currentRoot->getContext(), [](Diagnostic &) {});
    return emitError(currentRoot->getLoc());
  };
  return present(T::getChecked(function_ref<InFlightDiagnostic()>(silently),
                               arguments...));
}

VectorType checkedVectorType(ArrayRef<int64_t> shape, Type element,
                             ArrayRef<bool> scalable) {
  SmallVector<bool> flags(scalable);
  flags.resize(scalable.empty() ? shape.size() : scalable.size());
  return checked<VectorType>(shape, element, ArrayRef<bool>(flags));
}

template <typename T> T parseQuietly(StringRef text, MLIRContext *context) {
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &) {});
  if constexpr (std::is_same_v<T, Type>)
    return parseType(text, context);
  else
    return parseAttribute(text, context);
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
  NativeRewriter(Operation *root, JitRuntime &runtime)
      : OpBuilder(root), runtime(runtime) {}

  LogicalResult notifyMatchFailure(Operation *, const Twine &reason) {
    if (runtime.reason)
      *runtime.reason = reason.str();
    return failure();
  }
  LogicalResult notifyMatchFailure(Operation *op,
                                   function_ref<void(Diagnostic &)> explain) {
    if (runtime.reason) {
      Diagnostic diagnostic(op->getLoc(), DiagnosticSeverity::Remark);
      explain(diagnostic);
      *runtime.reason = diagnostic.str();
    }
    return failure();
  }

  void replaceOp(Operation *op, ValueRange values) {
    assert(llvm::all_of(values, [](Value value) { return bool(value); }));
    runtime.replace(op, values);
  }
  void replaceOp(Operation *op, Operation *other) {
    runtime.replace(op, other->getResults());
  }
  template <typename OpTy, typename... Arguments>
  void replaceOpWithNewOp(Operation *op, Arguments &&...arguments) {
    replaceOp(op, OpTy::create(*this, op->getLoc(),
                               std::forward<Arguments>(arguments)...)
                      .getOperation());
  }
  void eraseOp(Operation *op) { runtime.erase(op); }
  void eraseBlock(Block *block) { runtime.eraseBlock(block); }
  template <typename Edit> void modifyOpInPlace(Operation *op, Edit edit) {
    runtime.modify(op);
    edit();
  }
  void replaceAllUsesWith(Value from, Value to) {
    runtime.replaceUses(from, to, [](OpOperand &) { return true; });
  }
  void replaceUsesWithIf(Value from, Value to,
                         function_ref<bool(OpOperand &)> where) {
    runtime.replaceUses(from, to, where);
  }

  void setInsertionPoint(Operation *op) { placeAt(op->getBlock(), op); }
  void setInsertionPointAfter(Operation *op) {
    placeAt(op->getBlock(), op->getNextNode());
  }
  void setInsertionPointToStart(Block *block) {
    placeAt(block, block->empty() ? nullptr : &block->front());
  }
  void setInsertionPointToEnd(Block *block) {
    placeAt(block, runtime.erasedTerminator(block));
  }
  Operation *clone(Operation &op) {
    Block *block = getInsertionBlock();
    return runtime.clone(&op, block, anchorOf(block, getInsertionPoint()));
  }
  Operation *clone(Operation &op, IRMapping &mapping) {
    Operation *copy = clone(op);
    SmallVector<Operation *> originals;
    op.walk([&](Operation *nested) { originals.push_back(nested); });
    copy->walk([&](Operation *nested) {
      for (OpOperand &operand : nested->getOpOperands())
        operand.set(mapping.lookupOrDefault(operand.get()));
    });
    Operation **original = originals.begin();
    copy->walk([&](Operation *nested) {
      mapping.map((*original)->getResults(), nested->getResults());
      for (auto [from, to] :
           llvm::zip((*original++)->getRegions(), nested->getRegions()))
        for (auto [block, copied] : llvm::zip(from, to))
          mapping.map(block.getArguments(), copied.getArguments());
    });
    return copy;
  }
  template <typename OpTy, typename... Arguments>
  Value createOrFold(Location loc, Arguments &&...arguments) {
    return runtime.foldNew(
        OpTy::create(*this, loc, std::forward<Arguments>(arguments)...));
  }

  void moveOpBefore(Operation *op, Operation *other) {
    runtime.moveOp(op, other->getBlock(), other);
  }
  void moveOpAfter(Operation *op, Operation *other) {
    runtime.moveOp(op, other->getBlock(), other->getNextNode());
  }
  void moveOpBefore(Operation *op, Block *block, Block::iterator position) {
    Operation *anchor = anchorOf(block, position);
    runtime.moveOp(op, block,
                   anchor ? anchor : runtime.erasedTerminator(block));
  }
  void inlineBlockBefore(Block *source, Operation *op, ValueRange values = {}) {
    runtime.inlineBlock(source, op->getBlock(), op, values);
  }
  void mergeBlocks(Block *source, Block *block, ValueRange values = {}) {
    runtime.inlineBlock(source, block, nullptr, values);
  }
  void moveBlockBefore(Block *block, Region *region,
                       Region::iterator position) {
    runtime.moveBlock(block, region, anchorOf(region, position));
  }
  void inlineRegionBefore(Region &source, Region &region,
                          Region::iterator position) {
    for (Block *block : llvm::to_vector(llvm::make_pointer_range(source)))
      moveBlockBefore(block, &region, position);
  }
  Block *newBlock(Region *region, TypeRange types, Block *before = nullptr) {
    return runtime.createBlock(region, before, types);
  }
  Block *splitBlock(Block *, Block::iterator position) {
    return runtime.splitBlock(&*position);
  }

private:
  template <typename Parent, typename Iterator>
  static auto anchorOf(Parent *parent, Iterator position)
      -> decltype(&*position) {
    return position == parent->end() ? nullptr : &*position;
  }

  void placeAt(Block *block, Operation *anchor) {
    assert(block);
    runtime.watch(block, anchor);
    OpBuilder::setInsertionPoint(block,
                                 anchor ? anchor->getIterator() : block->end());
  }

  JitRuntime &runtime;
};

#define PatternRewriter NativeRewriter

template <typename Call>
JitRuntime::Outcome guarded(Operation *op, JitRuntime &runtime, Call call) {
  currentRoot = op;
  currentHost = &runtime;
  try {
    return call() ? JitRuntime::Returned : JitRuntime::Declined;
  } catch (const FallBack &) {
    return JitRuntime::FallsBack;
  }
}

template <typename OpTy> OpTy asRoot(Operation *op) {
  if constexpr (std::is_pointer_v<OpTy>)
    return op;
  else
    return OpTy(op);
}

template <typename OpTy>
JitRuntime::Outcome runPattern(Operation *op, JitRuntime &runtime,
                               SmallVectorImpl<OpFoldResult> &,
                               LogicalResult (*rule)(NativeRewriter &, OpTy)) {
  NativeRewriter rewriter(op, runtime);
  return guarded(op, runtime,
                 [&] { return succeeded(rule(rewriter, asRoot<OpTy>(op))); });
}

template <typename Result, typename OpTy, typename Adaptor, typename... Rest>
JitRuntime::Outcome runFolder(Operation *op, JitRuntime &runtime,
                              SmallVectorImpl<OpFoldResult> &folded,
                              Result (*rule)(OpTy, Adaptor, Rest...)) {
  SmallVector<Attribute> constants(op->getNumOperands());
  for (auto [operand, constant] : llvm::zip(op->getOperands(), constants))
    (void)matchPattern(operand, m_Constant(&constant));
  Adaptor adaptor(constants, OpTy(op));
  return guarded(op, runtime, [&] {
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
