// Turns a Conversion into upstream's type converter, target and patterns.
#include "conversion/run.h"

#include "conversion/structural.h"
#include "conversion/upstream_sets.h"
#include "upstream/canonicalizations.h"

#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {
namespace {

// The last resort has benefit 0, and the patterns come between the folders.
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
  PythonConversion(ConversionRun &run, const Conversion::Rule &rule,
                   MLIRContext *context)
      : ConversionPattern(MatchAnyOpTypeTag(), 0, context), run(run),
        rule(rule) {
    typeConverter = rule.usesConverter ? run.converter() : nullptr;
  }
  using ConversionPattern::matchAndRewrite;
  LogicalResult matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                                ConversionPatternRewriter &) const override {
    return success(run.applyPython(rule, op, operands));
  }
  ConversionRun &run;
  const Conversion::Rule &rule;
};

struct UpstreamConversion : RewritePattern {
  template <typename... Root>
  UpstreamConversion(std::unique_ptr<RewritePattern> &pattern,
                     ConversionRun &run, size_t rule, const std::string &base,
                     bool isStructural, Root... root)
      : RewritePattern(root..., benefitOf(pattern->getBenefit().getBenefit()),
                       pattern->getContext()),
        inner(std::move(pattern)), run(run), rule(rule), base(base),
        isStructural(isStructural) {
    setHasBoundedRewriteRecursion();
  }
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return run.attempt(rule, op, rewriter, inner->hasBoundedRewriteRecursion(),
                       [&](Attempt &attempt) {
                         return run.applyUpstream(*inner, base, isStructural,
                                                  op, attempt);
                       });
  }
  std::unique_ptr<RewritePattern> inner;
  ConversionRun &run;
  size_t rule;
  std::string base;
  bool isStructural;
};

} // namespace

void ConversionRun::addTypeRules() {
  types.addConversion([](Type type) { return type; });
  for (size_t callback : conversion.typeRules)
    types.addConversion(
        [=](Type type,
            SmallVectorImpl<Type> &converted) -> std::optional<LogicalResult> {
          std::optional<Types> answer;
          if (!guarded(callback, latest,
                       [&] { answer = calls.typeRule(callback, type); }))
            return failure();
          if (!answer)
            return std::nullopt;
          llvm::append_range(converted, *answer);
          return success();
        });
}

void ConversionRun::addLegality() {
  using Legality = Conversion::Legality;
  auto toldLegality = [this](Operation *op) { return isLegal(op); };
  told.markUnknownOpDynamicallyLegal(toldLegality);

  for (const Legality &rule : conversion.target) {
    ConversionTarget::DynamicLegalityCallbackFn predicate;
    if (rule.predicate)
      predicate = [this, callback = *rule.predicate](Operation *op) {
        std::optional<bool> answer = false;
        ledger->shelterOperandsOf(op);
        guarded(callback, Mention(op),
                [&] { answer = calls.predicate(callback, op); });
        return answer;
      };
    else if (rule.action == Legality::Dynamic)
      predicate = [this, &rule](Operation *op) {
        return rule.throughout ? hasOnlyLegalTypes(op, types)
                               : hasLegalTypes(op, types);
      };
    auto action = rule.action == Legality::Legal
                      ? ConversionTarget::LegalizationAction::Legal
                      : ConversionTarget::LegalizationAction::Illegal;

    if (rule.subject == Legality::Unknown) {
      wanted.markUnknownOpDynamicallyLegal(predicate);
    } else if (rule.subject == Legality::Dialect) {
      if (predicate)
        wanted.addDynamicallyLegalDialect(predicate, rule.name);
      else
        wanted.setDialectAction({rule.name}, action);
    } else if (OperationName name(rule.name, context);
               rule.action == Legality::Recursive) {
      // The op need have no rule of its own, which upstream insists on.
      told.addDynamicallyLegalOp(name, [=](Operation *op) {
        return isLegal(op, /*mayBeRecursive=*/true);
      });
      told.markOpRecursivelyLegal(name,
                                  [=](Operation *op) -> std::optional<bool> {
                                    if (probed || hasFailed())
                                      return false;
                                    return predicate ? predicate(op) : true;
                                  });
    } else if (predicate) {
      wanted.addDynamicallyLegalOp(name, predicate);
    } else {
      wanted.setOpAction(name, action);
    }
  }
}

std::optional<bool> ConversionRun::isLegal(Operation *op, bool mayBeRecursive) {
  if (probed) {
    probeHits += op == probed;
    return true;
  }
  if (!ledger)
    begin(op);
  else if (op == ledger->scope)
    listing = false;
  if (listing && !mayBeRecursive)
    return std::nullopt;
  if (!hasFailed()) {
    latest.name = op->getName();
    latest.location = op->getLoc();
    bool isLegal =
        wanted.isLegal(op) || (op == ledger->scope && isa<ModuleOp>(op) &&
                               !wanted.getOpAction(op->getName()));
    // Whether it is illegal or only unknown matters once `giveUp` is reached.
    if (!hasFailed())
      return isLegal ? std::optional(true) : std::nullopt;
  }
  return !rollsBack();
}

/// The driver keeps that to itself, but asks the target of live ops only: once
/// when it lists them, and again when it legalizes them.
bool ConversionRun::wasReplaced(Operation *op) {
  llvm::SaveAndRestore probing(probed, op);
  probeHits = 0;
  (void)current->rewriter.legalize(op);
  return probeHits < 2;
}

size_t ConversionRun::addRule(std::string name) {
  rules.emplace_back(std::move(name), RunResult::Count());
  return rules.size() - 1;
}

std::optional<size_t> ConversionRun::upstreamFolderOf(OperationName op) {
  auto [found, isNew] = upstreamFolders.try_emplace(op);
  if (isNew)
    if (std::string name = concat("fold<", op, ">");
        !conversion.off.count(name))
      found->second = addRule(name);
  return found->second;
}

void ConversionRun::addPatterns(RewritePatternSet &patterns,
                                RewritePatternSet structural) {
  unsigned foldBenefit =
      conversion.folding == Conversion::BeforePatterns ? earlyFolds : lateFolds;
  // Among patterns of equal benefit, the first added is tried first.
  for (const Conversion::Rule &rule : conversion.rules) {
    bool isFolder = rule.kind == rule.Folder;
    if (isFolder && conversion.folding == Conversion::Never)
      continue;
    auto remapping = std::make_shared<PythonConversion>(*this, rule, context);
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
            pattern, *this, addRule(name.shown()), name.base, isStructural));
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
      [this](Operation *op, PatternRewriter &) { return giveUp(op); });
}

} // namespace shapetools
