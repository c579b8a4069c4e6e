// Turns the rules of a conversion into the driver's patterns.
#include "conversion/applier.h"

#include "conversion/structural.h"
#include "conversion/upstream_sets.h"
#include "upstream/canonicalizations.h"

namespace shapetools {
namespace {

// The catch-all pattern has benefit 0, and the patterns come between the
// folders.
constexpr unsigned lateFolds = 1, firstPatterns = 2, earlyFolds = 65534;

unsigned benefitOf(unsigned given) {
  return std::min(given + firstPatterns, earlyFolds - 1);
}

/// `attempt` keeps a pattern off its own work, so that it can say so.
struct CallingPattern : RewritePattern {
  using Call = std::function<LogicalResult(Operation *, PatternRewriter &)>;
  template <typename Root>
  CallingPattern(Root root, unsigned benefit, MLIRContext *context, Call call)
      : RewritePattern(root, benefit, context), call(std::move(call)) {
    setHasBoundedRewriteRecursion();
  }
  static auto anyOp() { return MatchAnyOpTypeTag(); }
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return call(op, rewriter);
  }
  Call call;
};

/// Has the driver look up the operands.
struct PythonConversion : ConversionPattern {
  PythonConversion(RuleApplier &applier, const Conversion::Rule &rule,
                   const TypeConverter *converter, MLIRContext *context)
      : ConversionPattern(MatchAnyOpTypeTag(), 0, context), applier(applier),
        rule(rule) {
    typeConverter = rule.usesConverter ? converter : nullptr;
  }
  using ConversionPattern::matchAndRewrite;
  LogicalResult matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                                ConversionPatternRewriter &) const override {
    return success(applier.applyPython(rule, op, operands));
  }
  RuleApplier &applier;
  const Conversion::Rule &rule;
};

struct UpstreamConversion : RewritePattern {
  template <typename... Root>
  UpstreamConversion(std::unique_ptr<RewritePattern> &pattern,
                     RuleApplier &applier, size_t rule, const std::string &base,
                     bool isStructural, Root... root)
      : RewritePattern(root..., benefitOf(pattern->getBenefit().getBenefit()),
                       pattern->getContext()),
        inner(std::move(pattern)), applier(applier), rule(rule), base(base),
        isStructural(isStructural) {
    setHasBoundedRewriteRecursion();
  }
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return applier.attempt(
        rule, op, rewriter, inner->hasBoundedRewriteRecursion(),
        [&](Attempt &attempt) {
          return applier.applyUpstream(*inner, base, isStructural, op, attempt);
        });
  }
  std::unique_ptr<RewritePattern> inner;
  RuleApplier &applier;
  size_t rule;
  std::string base;
  bool isStructural;
};

} // namespace

std::optional<size_t> RuleApplier::upstreamFolderOf(OperationName op) {
  auto [found, isNew] = upstreamFolders.try_emplace(op);
  if (isNew)
    if (std::string name = concat("fold<", op, ">");
        !conversion.off.count(name))
      found->second = state.addRule({"folder", name, ""});
  return found->second;
}

void RuleApplier::populate(RewritePatternSet &patterns,
                           RewritePatternSet structural) {
  MLIRContext *context = state.context;
  unsigned foldBenefit =
      conversion.folding == Conversion::BeforePatterns ? earlyFolds : lateFolds;
  // Among patterns of equal benefit, the first added is tried first.
  for (const Conversion::Rule &rule : conversion.rules) {
    bool isFolder = rule.kind == rule.Folder;
    if (isFolder && conversion.folding == Conversion::Never)
      continue;
    auto remapping = std::make_shared<PythonConversion>(
        *this, rule, state.converter(), context);
    auto pdl = rule.pdl
                   ? std::make_shared<PdlPattern>(*rule.pdl, /*converts=*/true)
                   : nullptr;
    auto call = [this, &rule, remapping, pdl](Operation *op,
                                              PatternRewriter &rewriter) {
      if (!rule.onlyIf.holdsFor(op)) {
        auto explain = [](Attempt &attempt) {
          attempt.reason = filteredOut;
          return false;
        };
        return calls.observer ? attempt(rule.callback, op, rewriter,
                                        /*recursive=*/true, explain)
                              : failure();
      }
      if (rule.kind == rule.Folder)
        return applyFolder(&rule, op, rewriter);
      return attempt(
          rule.callback, op, rewriter, rule.recursive, [&](Attempt &) {
            if (pdl)
              return applyPdl(rule, *pdl, op);
            return rule.kind == rule.Rewrite
                       ? applyPython(rule, op, {})
                       : succeeded(remapping->matchAndRewrite(op, rewriter));
          });
    };
    unsigned benefit = isFolder ? foldBenefit : benefitOf(rule.benefit);
    if (!rule.roots)
      patterns.add<CallingPattern>(CallingPattern::anyOp(), benefit, context,
                                   call);
    else
      for (StringRef root : *rule.roots)
        patterns.add<CallingPattern>(root, benefit, context, call);
  }

  auto addUpstream = [&](RewritePatternSet upstream, bool isStructural) {
    for (auto &pattern : upstream.getNativePatterns()) {
      UpstreamName name(pattern->getDebugName(), pattern->getRootKind());
      if (!conversion.off.count(name.base) &&
          !conversion.off.count(name.qualified))
        patterns.add(wrapPattern<UpstreamConversion>(
            pattern, *this, state.addRule({"pattern", name.shown(), ""}),
            name.base, isStructural));
    }
  };
  addUpstream(conversionsNamed(context, conversion.on), false);
  addUpstream(std::move(structural), true);
  for (auto &pattern : patterns.getNativePatterns())
    if (auto root = pattern->getRootKind())
      patternRoots.insert(*root);
    else
      hasPatternForAnyOp = true;

  // The driver's own folding asserts on a wrong type, as in the greedy driver.
  if (conversion.folding != Conversion::Never)
    patterns.add<CallingPattern>(
        CallingPattern::anyOp(), foldBenefit, context,
        [this](Operation *op, PatternRewriter &rewriter) {
          return applyFolder(nullptr, op, rewriter);
        });
  patterns.add<CallingPattern>(
      CallingPattern::anyOp(), 0, context,
      [this](Operation *op, PatternRewriter &) { return log.giveUp(op); });
}

} // namespace shapetools
