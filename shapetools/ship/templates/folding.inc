/// Replaces `op` with what it has been folded to, as the greedy driver would.
static LogicalResult replaceWithFolded(Operation *op,
                                       ArrayRef<OpFoldResult> folded,
                                       PatternRewriter &rewriter) {
  if (folded.empty() || folded.front() == OpFoldResult(op->getResult(0))) {
    rewriter.modifyOpInPlace(op, [] {});
    return success();
  }
  SmallVector<Value> values;
  for (auto [result, type] : llvm::zip_equal(folded, op->getResultTypes())) {
    auto value = dyn_cast<Value>(result);
    if (!value) {
      Operation *constant = op->getDialect()->materializeConstant(
          rewriter, cast<Attribute>(result), type, op->getLoc());
      if (!constant)
        return rewriter.notifyMatchFailure(op, "no constant op fits");
      value = constant->getResult(0);
    }
    values.push_back(value);
  }
  rewriter.replaceOp(op, values);
  return success();
}
