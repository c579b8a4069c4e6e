// One attempt at a rule. It installs itself as the rewriter's listener, and
// forwards to the driver. The driver delays its own notifications until it
// commits, and never forwards the reason for a match failure.
#pragma once

#include "conversion/undo_log.h"

#include "mlir/Transforms/DialectConversion.h"

namespace shapetools {

class Attempt : public RewriterBase::ForwardingListener {
public:
  Attempt(size_t rule, UndoLog &undoLog, ConversionPatternRewriter &rewriter)
      : ForwardingListener(rewriter.getListener()), rule(rule),
        undoLog(undoLog), rewriter(rewriter), driver(rewriter.getListener()) {
    static_cast<OpBuilder &>(rewriter).setListener(this);
  }
  ~Attempt() override {
    static_cast<OpBuilder &>(rewriter).setListener(driver);
  }

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    ForwardingListener::notifyOperationInserted(op, from);
    undoLog.noteInserted(op, rule, /*isNew=*/!from.isSet());
    if (!from.isSet())
      newOps.insert(op);
    else if (!newOps.contains(op))
      edited |= movedOps.insert(op).second;
  }

  void notifyBlockInserted(Block *block, Region *from,
                           Region::iterator position) override {
    ForwardingListener::notifyBlockInserted(block, from, position);
    if (!from)
      newBlocks.insert(block);
    else if (!newBlocks.contains(block))
      edited |= movedBlocks.insert(block).second;
    edited |= !newOps.contains(block->getParentOp());
  }

  void notifyOperationModified(Operation *op) override {
    ForwardingListener::notifyOperationModified(op);
    undoLog.noteModified(op);
    edited = true;
  }

  void notifyMatchFailure(Location location,
                          function_ref<void(Diagnostic &)> explain) override {
    Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reason = diagnostic.str();
  }

  const size_t rule;
  UndoLog &undoLog;
  ConversionPatternRewriter &rewriter;

  /// What the driver has been told of.
  llvm::SmallSetVector<Operation *, 8> newOps;
  SmallPtrSet<Block *, 2> newBlocks, movedBlocks;
  SmallPtrSet<Operation *, 4> movedOps;
  /// Something that was there before has changed.
  bool edited = false;
  std::string reason;

private:
  OpBuilder::Listener *const driver;
};

} // namespace shapetools
