TypeConverter converter;
$add_types
RewritePatternSet patterns(&getContext());
$add_patterns(converter, patterns);
// No op is illegal. What the patterns build is legal, and the rest is tried.
DenseSet<Operation *> original;
getOperation()->walk([&](Operation *op) { original.insert(op); });
ConversionTarget target(getContext());
target.markUnknownOpDynamicallyLegal([&](Operation *op) {
  return $is_done ? std::optional(true) : std::nullopt;
});
ConversionConfig config;
config.foldingMode = DialectConversionFoldingMode::Never;
config.buildMaterializations = $materializes;
if (failed(applyPartialConversion(getOperation(), target, std::move(patterns), config)))
  return signalPassFailure();
