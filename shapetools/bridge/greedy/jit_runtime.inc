// What a rule that was translated to C++ calls in place of a rewriter. The
// bridge implements it, and this file is also the start of each such library.
#include "mlir/IR/OpDefinition.h"

namespace shapetools {

struct JitRuntime {
  enum Outcome { Declined, Returned, FallsBack };
  /// A folder puts its results in `folded`.
  using Function =
      Outcome (*)(mlir::Operation *, JitRuntime &,
                  llvm::SmallVectorImpl<mlir::OpFoldResult> &folded);

  // Each is the transaction's method of that name. A null anchor is a block's
  // end.
  virtual void replace(mlir::Operation *, mlir::ValueRange) = 0;
  virtual void erase(mlir::Operation *) = 0;
  virtual void eraseBlock(mlir::Block *) = 0;
  virtual void modify(mlir::Operation *) = 0;
  virtual void watch(mlir::Block *, mlir::Operation *anchor) = 0;
  virtual mlir::Operation *erasedTerminator(mlir::Block *) = 0;
  virtual void replaceUses(mlir::Value from, mlir::Value to,
                           llvm::function_ref<bool(mlir::OpOperand &)>) = 0;
  virtual mlir::Operation *clone(mlir::Operation *, mlir::Block *,
                                 mlir::Operation *anchor) = 0;
  virtual mlir::Value foldNew(mlir::Operation *) = 0;
  virtual void moveOp(mlir::Operation *, mlir::Block *,
                      mlir::Operation *anchor) = 0;
  virtual void inlineBlock(mlir::Block *source, mlir::Block *,
                           mlir::Operation *anchor, mlir::ValueRange) = 0;
  virtual void moveBlock(mlir::Block *, mlir::Region *,
                         mlir::Block *before) = 0;
  virtual mlir::Block *createBlock(mlir::Region *, mlir::Block *before,
                                   mlir::TypeRange) = 0;
  virtual mlir::Block *splitBlock(mlir::Operation *) = 0;
  /// Throws on Ctrl-C.
  virtual void poll() = 0;

  /// Where to say why it declined, if anyone is listening.
  std::string *reason = nullptr;

protected:
  ~JitRuntime() = default;
};

} // namespace shapetools
