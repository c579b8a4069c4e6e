RewritePatternSet patterns(&getContext());
$add_patterns(patterns);
if (fold)
  patterns.add<UpstreamFolders>(&getContext());
if (canonicalize)
  addCanonicalizations(patterns);
GreedyRewriteConfig config;
config.setUseTopDownTraversal().enableFolding(false).setMaxIterations(1000);
config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
if (failed(applyPatternsGreedily(getOperation(), std::move(patterns), config)))
  return signalPassFailure();
