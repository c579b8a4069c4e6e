/// Runs a folder before all patterns. Where the op's own `fold` can be changed,
/// call the function from there instead.
template <typename OpTy, auto folder>
struct FoldPattern : public OpRewritePattern<OpTy> {
  explicit FoldPattern(MLIRContext *context)
      : OpRewritePattern<OpTy>(context, /*benefit=*/65534) {}

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Attribute> constants(op->getNumOperands());
    for (auto [operand, constant] : llvm::zip(op->getOperands(), constants))
      (void)matchPattern(operand, m_Constant(&constant));
    typename OpTy::FoldAdaptor adaptor(constants, op);
    SmallVector<OpFoldResult> folded;
    if constexpr (std::is_invocable_v<decltype(folder), OpTy,
                                      decltype(adaptor)>) {
      if (!folded.emplace_back(folder(op, adaptor)))
        return failure();
    } else if (failed(folder(op, adaptor, folded))) {
      return failure();
    }
    return replaceWithFolded(op, folded, rewriter);
  }
};
