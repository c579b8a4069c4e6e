#include "greedy/driver.h"

#include "greedy/run.h"
#include "support/queries.h"
#include "upstream/canonicalizations.h"

namespace shapetools {

Driver::Rules::Folder Driver::Rules::folderOf(OperationName op) {
  auto [found, isNew] =
      folders.try_emplace(op, Folder{Folder::Off, 0, nullptr});
  if (!isNew)
    return found->second;
  std::string name = concat("fold<", op, ">");
  if (!selection.allFolders && !selection.on.count(name))
    return found->second;
  if (!selection.off.count(name))
    found->second = {Folder::On, add({"folder", name, ""}), nullptr};
  else if (hasTrait(op, "Commutative"))
    found->second = {Folder::SortOnly,
                     add({"folder", "sort-constants-last", ""}), nullptr};
  return found->second;
}

Guards Driver::Rules::guardsOnFolder(OperationName op, const Folder &folder) {
  if (folder.guards)
    return folder.guards->folder;
  const OpGuards &loaded = selection.guards->on(op);
  folders[op].guards = &loaded;
  return loaded.folder;
}

namespace {

constexpr uint16_t foldBenefit = 65534;

struct PythonPattern : RewritePattern {
  template <typename Root>
  PythonPattern(Root root, size_t rule, int benefit, MLIRContext *context)
      : RewritePattern(root, benefit, context), rule(rule) {}
  static auto anyOp() { return MatchAnyOpTypeTag(); }
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return GreedyRun::current->applyPython(rule, op, rewriter);
  }
  size_t rule;
};

struct FolderPattern : RewritePattern {
  explicit FolderPattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), foldBenefit, context) {}
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return GreedyRun::current->applyFolder(op, rewriter);
  }
};

struct UpstreamPattern : RewritePattern {
  template <typename... Root>
  UpstreamPattern(std::unique_ptr<RewritePattern> &pattern, size_t rule,
                  const std::string &base, Root... root)
      : RewritePattern(root..., pattern->getBenefit(), pattern->getContext()),
        inner(std::move(pattern)), rule(rule), base(base) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return GreedyRun::current->attempt(rule, op, [&] {
      if (op->getName() != guarded) {
        GuardTable &table = *GreedyRun::current->rules.selection.guards;
        guards = table.on(op->getName()).ofPattern(base);
        guarded = op->getName();
      }
      if (const Guard *guard = objectionTo(op, guards))
        return succeeded(rewriter.notifyMatchFailure(op, guard->reason));
      return succeeded(inner->matchAndRewrite(op, rewriter));
    });
  }
  std::unique_ptr<RewritePattern> inner;
  size_t rule;
  std::string base;
  /// The kind of op that it was last tried on, and its guards there.
  mutable std::optional<OperationName> guarded;
  mutable Guards guards;
};

} // namespace

Driver::Driver(MLIRContext *context, std::vector<PythonRule> python,
               UpstreamSelection selection)
    : rules(std::make_unique<Rules>()) {
  rules->python = std::move(python);
  rules->selection = std::move(selection);
  // Among patterns of equal benefit, the first added is tried first.
  RewritePatternSet patterns(context);
  for (const PythonRule &rule : rules->python) {
    size_t number = rules->add(
        {rule.isFolder ? "folder" : "pattern", rule.name, rule.origin});
    rules->pdl.push_back(
        rule.pdl ? std::make_unique<PdlPattern>(*rule.pdl, /*converts=*/false)
                 : nullptr);
    auto add = [&](auto root) {
      patterns.add<PythonPattern>(
          root, number, rule.isFolder ? foldBenefit : rule.benefit, context);
    };
    if (!rule.roots)
      add(PythonPattern::anyOp());
    else
      for (StringRef root : *rule.roots)
        add(root);
  }

  const UpstreamSelection &chosen = rules->selection;
  if (chosen.allFolders || !chosen.on.empty())
    patterns.add<FolderPattern>(context);
  if (chosen.allPatterns || !chosen.on.empty()) {
    RewritePatternSet upstream = canonicalizationsOf(context);
    for (auto &pattern : upstream.getNativePatterns()) {
      UpstreamName name(pattern->getDebugName(), pattern->getRootKind());
      auto isIn = [&](const std::set<std::string> &names) {
        return names.count(name.base) || names.count(name.qualified);
      };
      if (isIn(chosen.off))
        turnedOff.insert({name.base, name.qualified});
      else if (chosen.allPatterns || isIn(chosen.on))
        patterns.add(wrapPattern<UpstreamPattern>(
            pattern, rules->add({"pattern", name.shown(), ""}), name.base));
    }
  }
  rules->frozen = std::move(patterns);
}

Driver::~Driver() = default;

RunResult Driver::run(Operation *scope, const RunOptions &options) {
  if (!options.walk && !isIsolated(scope))
    throw UsageError(
        "the greedy driver needs an op that is isolated from above, "
        "such as a module or a function, not ",
        describe(scope));
  RewriteScope rewriting(scope);
  return GreedyRun(*rules, scope, options).drive();
}

} // namespace shapetools
