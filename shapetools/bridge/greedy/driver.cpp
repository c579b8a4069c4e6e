#include "greedy/driver.h"

#include "compat/stock_driver.h"
#include "debug/crash_handler.h"
#include "support/queries.h"
#include "upstream/canonicalizations.h"

#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/SaveAndRestore.h"

#include <chrono>
#include <deque>

namespace shapetools {

struct Driver::Rules {
  struct Folder {
    enum { Off, SortOnly, On } mode;
    size_t rule;
    /// Null until `guardsOnFolder` is first asked.
    const OpGuards *guards;
  };
  size_t add(std::string name) {
    names.push_back(std::move(name));
    return names.size() - 1;
  }
  Folder folderOf(OperationName op);
  /// It may throw, and so belongs inside an attempt.
  Guards guardsOnFolder(OperationName op, const Folder &folder) {
    if (folder.guards)
      return folder.guards->folder;
    const OpGuards &loaded = selection.guards->on(op);
    folders[op].guards = &loaded;
    return loaded.folder;
  }

  std::vector<PythonRule> python;
  /// For each of those, null unless it is a PDL pattern.
  std::vector<std::unique_ptr<PdlPattern>> pdl;
  UpstreamSelection selection;
  /// Of every rule, by number. The Python ones come first.
  std::deque<std::string> names;
  DenseMap<OperationName, Folder> folders;
  FrozenRewritePatternSet frozen;
};

Driver::Rules::Folder Driver::Rules::folderOf(OperationName op) {
  auto [found, isNew] =
      folders.try_emplace(op, Folder{Folder::Off, 0, nullptr});
  if (!isNew)
    return found->second;
  std::string name = concat("fold<", op, ">");
  if (!selection.allFolders && !selection.on.count(name))
    return found->second;
  if (!selection.off.count(name))
    found->second = {Folder::On, add(name), nullptr};
  else if (hasTrait(op, "Commutative"))
    found->second = {Folder::SortOnly, add("sort-constants-last"), nullptr};
  return found->second;
}

namespace {

/// A rewrite of a rewrite of ... this long, plus one for each op, is a loop.
constexpr int64_t lineageLimit = 10000;
/// What a step counts for whose cost grows with the IR, as the IR does with it.
constexpr int64_t costlyGenerations = 16;
constexpr int64_t growthAllowance = 100000, growthFactor = 20;
constexpr uint16_t foldBenefit = 65534;

/// One run of a driver. Every attempt at a rule goes through `attempt`.
class Run : public RewriterBase::Listener {
public:
  Run(Driver::Rules &rules, Operation *scope, const RunOptions &options)
      : rules(rules), scope(scope), outer(current), options(options),
        snapshot(options.observer ? options.observer->snapshot : nullptr) {
    current = this;
  }
  ~Run() override { current = outer; }

  LogicalResult applyPython(size_t rule, Operation *, PatternRewriter &);
  LogicalResult applyFolder(Operation *, PatternRewriter &);
  RunResult drive();

  template <typename Body>
  LogicalResult attempt(size_t rule, const char *kind, Operation *op, Body body,
                        bool isCounted = true);

  static inline thread_local Run *current = nullptr;
  Driver::Rules &rules;
  Operation *const scope;
  Run *const outer;

private:
  enum class Verdict { Declined, Applied, Edited, LeftToPython };
  Verdict applyNative(const PythonRule &, Operation *, PatternRewriter &,
                      function_ref<Transaction &()> start);
  void noteApplication(size_t rule, int64_t generation);
  bool editsInCircles();
  bool explodes();
  void blameRecentRules();

  void hear(Operation *op, Snapshot::Notice notice) {
    result.changed = true;
    if (snapshot)
      snapshot->hear(op, notice);
  }
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    hear(op, Snapshot::Inserted);
    inserted.push_back(op);
    if (tracker)
      tracker->notifyOperationInserted(op, {});
  }
  void notifyOperationModified(Operation *op) override {
    hear(op, Snapshot::Modified);
    if (tracker)
      tracker->notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    hear(op, Snapshot::Erased);
    --growth;
    generations.erase(op);
    if (op == root)
      root = nullptr;
    if (tracker)
      tracker->notifyOperationErased(op);
  }
  void notifyMatchFailure(Location location,
                          function_ref<void(Diagnostic &)> explain) override {
    if (!options.observer)
      return;
    Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reason = diagnostic.str();
  }

  const RunOptions &options;
  PlainWork plain;
  Snapshot *const snapshot;
  std::shared_ptr<Tracker> tracker;
  RunResult result;
  std::vector<RunResult::Count> counts;
  bool halted = false;
  int64_t attempts = 0, applications = 0, firstSize = 0, lastSize = 0;
  /// Ops inserted, less those erased, since the last count.
  int64_t growth = 0;

  // The attempt under way. `root` is null once the op has been erased.
  Operation *root = nullptr;
  SmallVector<Operation *> inserted;
  bool costly = false;
  std::string reason;

  /// How many rewrites lie between the input and each op.
  DenseMap<Operation *, int64_t> generations;
  /// How many applications in a row have kept the same root, and left what.
  Operation *lastEdited = nullptr;
  uint64_t streak = 0;
  std::vector<OperationFingerPrint> states;
  std::array<size_t, 256> recentRules;
  std::optional<std::pair<OperationName, Location>> lastRoot;
};

template <typename Body>
LogicalResult Run::attempt(size_t rule, const char *kind, Operation *op,
                           Body body, bool isCounted) {
  if (halted)
    return failure();
  bool isPython = rule < rules.python.size();
  const std::string &name = rules.names[rule];
  Activity activity(kind, name,
                    isPython ? StringRef(rules.python[rule].origin) : "", op);
  root = op;
  inserted.clear();
  costly = false;
  bool applied = false;
  try {
    if (++attempts % 1024 == 0)
      options.poll();
    if (applications == options.maxRewrites ||
        (options.observer && !options.observer->begin(name, op))) {
      halted = true;
      return failure();
    }
    int64_t generation = generations.lookup(op);
    using Clock = std::chrono::steady_clock;
    bool timed = (isPython && !rules.pdl[rule] && !rules.python[rule].native) ||
                 options.observer;
    auto start = timed ? Clock::now() : Clock::time_point();
    applied = body();

    if (rule >= counts.size())
      counts.resize(rules.names.size());
    counts[rule].tried += isCounted;
    if (timed)
      counts[rule].seconds +=
          std::chrono::duration<double>(Clock::now() - start).count();
    if (options.observer)
      options.observer->end(applied, std::exchange(reason, {}));
    if (applied) {
      lastRoot = {activity.opName, activity.location};
      noteApplication(rule, generation);
    }
  } catch (...) {
    if (!halted)
      options.fail(std::current_exception());
    halted = true;
    result.culprits = {rule};
    result.location = activity.location;
    result.opName = activity.opName.getStringRef();
    if (root)
      result.opText = printBriefly(root);
  }
  // After a failure the driver would offer the op to the next pattern.
  return success(applied || !root);
}

void Run::noteApplication(size_t rule, int64_t generation) {
  ++counts[rule].applied;
  recentRules[applications++ % recentRules.size()] = rule;
  result.changed = true;
  if (options.maxRewrites >= 0)
    return;
  if (editsInCircles() || explodes())
    return blameRecentRules();
  // A run that has not yet rewritten each op twice is spared the bookkeeping.
  if (!firstSize ||
      (!costly && applications < std::max(lineageLimit, 2 * firstSize)))
    return;
  generation += costly ? costlyGenerations : 1;
  if (root)
    generations[root] = generation;
  for (Operation *op : inserted)
    generations[op] = generation;
  if (generation > lineageLimit + firstSize)
    blameRecentRules();
}

/// IR that doubles at each step fills the memory long before any count is high.
bool Run::explodes() {
  growth += inserted.size();
  // Counting costs a tenth of a PDL run, so a run that only shrinks never does.
  if (firstSize ? growth < lastSize + lineageLimit
                : !costly && applications + growth < lineageLimit)
    return false;
  lastSize = 0;
  scope->walk([&](Operation *) { ++lastSize; });
  if (!firstSize)
    firstSize = std::max<int64_t>(1, lastSize - growth);
  growth = 0;
  return lastSize > growthAllowance + growthFactor * firstSize;
}

/// Each edit to a large op has all of it verified, so a loop of those would
/// take minutes to reach the limit. It shows sooner as IR that comes back.
bool Run::editsInCircles() {
  streak = root && root == lastEdited ? streak + 1 : 0;
  lastEdited = root;
  constexpr uint64_t patience = 256, window = 16;
  if (streak < patience || streak - llvm::bit_floor(streak) >= window) {
    states.clear();
    return false;
  }
  states.emplace_back(topLevelOf(scope));
  return llvm::count(states, states.back()) > 1;
}

void Run::blameRecentRules() {
  halted = true;
  llvm::SetVector<size_t> recent;
  recent.insert_range(ArrayRef(recentRules).take_front(applications));
  result.culprits.assign(recent.begin(), recent.end());
  llvm::sort(result.culprits);
  if (lastRoot) {
    result.opName = lastRoot->first.getStringRef();
    result.location = lastRoot->second;
  }
}

Run::Verdict Run::applyNative(const PythonRule &rule, Operation *op,
                              PatternRewriter &rewriter,
                              function_ref<Transaction &()> start) {
  NativeCall call(op, start, options.poll);
  call.reason = options.observer ? &reason : nullptr;
  // A folder edits in place without a word, so the op is copied beforehand.
  if (rule.isFolder && !rule.native->isLocal)
    call.transaction();
  SmallVector<OpFoldResult, 2> folded;
  NativeHost::Outcome outcome;
  try {
    outcome = rule.native->function(op, call, folded);
  } catch (...) {
    call.adoptWithoutReplacing();
    throw;
  }
  if (outcome != NativeHost::Returned) {
    if (outcome == NativeHost::HandsOver && call.hasDoneAnything()) {
      call.adoptWithoutReplacing();
      call.transaction().rollBack();
    }
    return outcome == NativeHost::Declined ? Verdict::Declined
                                           : Verdict::LeftToPython;
  }
  if (!rule.isFolder && rule.native->isLocal &&
      call.finishPlainly(plain, rewriter))
    return Verdict::Applied;
  Transaction &transaction = call.transaction();
  bool applied =
      rule.isFolder
          ? transaction.finishFold(std::vector(folded.begin(), folded.end()))
          : transaction.finishPattern(std::nullopt);
  return applied ? Verdict::Edited : Verdict::Declined;
}

LogicalResult Run::applyPython(size_t rule, Operation *op,
                               PatternRewriter &rewriter) {
  const PythonRule &python = rules.python[rule];
  if (python.isFolder && isConstantLike(op) && !python.roots)
    return failure();
  const char *kind = python.isFolder ? "folder" : "pattern";
  if (python.onlyIf && !python.onlyIf->holdsFor(op)) {
    auto explain = [&] {
      reason = filteredOut;
      return false;
    };
    return options.observer
               ? attempt(rule, kind, op, explain, /*isCounted=*/false)
               : failure();
  }
  return attempt(rule, kind, op, [&] {
    auto fold = [&](Operation *created) {
      auto folder = rules.folderOf(created->getName());
      bool folds = folder.mode == folder.On && !isConstantLike(created);
      return folds ? foldUpstream(created, rules.guardsOnFolder(
                                               created->getName(), folder))
                   : Fold();
    };
    Transaction::Setting setting{scope, options.walk, fold, &tracker,
                                 !python.isFolder && !rules.pdl[rule]};
    // Not an optional, whose storage GCC would clear even if it is never used.
    std::unique_ptr<Transaction> transaction;
    auto start = [&]() -> Transaction & {
      transaction.reset(); // A native rule that hands over has had one.
      transaction = std::make_unique<Transaction>(op, setting);
      return *transaction;
    };
    try {
      bool applied;
      if (PdlPattern *pdl = rules.pdl[rule].get()) {
        auto outcome = pdl->run(op, options.natives[rule], start, &rewriter);
        if (outcome == PdlPattern::NoMatch && options.observer)
          reason = pdl->reason();
        if (outcome != PdlPattern::Edited)
          return outcome == PdlPattern::Applied;
        applied = transaction->finishPattern(std::nullopt);
      } else {
        Verdict verdict = python.native
                              ? applyNative(python, op, rewriter, start)
                              : Verdict::LeftToPython;
        if (verdict == Verdict::Applied || verdict == Verdict::Declined)
          return verdict == Verdict::Applied;
        applied = verdict == Verdict::Edited || options.call(rule, start());
      }
      if (!applied) {
        if (transaction->declined)
          reason = std::move(*transaction->declined);
        return false;
      }
    } catch (...) {
      options.fail(std::current_exception());
      halted = true;
      if (transaction)
        transaction->rollBack();
      throw;
    }
    reason.clear();
    if (transaction->touchedSymbol)
      result.symbolEditors.insert(rule);
    costly = transaction->grewAtACost();
    transaction->commit(rewriter);
    return true;
  });
}

LogicalResult Run::applyFolder(Operation *op, PatternRewriter &rewriter) {
  // A constant folds to itself, for ever.
  if (isConstantLike(op))
    return failure();
  auto folder = rules.folderOf(op->getName());
  if (folder.mode == folder.Off)
    return failure();
  return attempt(folder.rule, "folder", op, [&] {
    Fold fold =
        folder.mode == folder.On
            ? foldUpstream(op, rules.guardsOnFolder(op->getName(), folder))
            : sortOperands(op);
    if (fold.objection && options.observer)
      reason = fold.objection->reason;
    if (!fold.problem.empty()) {
      if (options.foldRemarks)
        emitRemark(op->getLoc()) << "upstream's " << rules.names[folder.rule]
                                 << " is passed over: " << fold.problem;
      reason = std::move(fold.problem);
    }
    for (Operation *constant : fold.constants)
      rewriter.getListener()->notifyOperationInserted(constant, {});
    if (fold.kind == Fold::InPlace)
      rewriter.modifyOpInPlace(op, [] {});
    else if (fold.kind == Fold::Replace)
      rewriter.replaceOp(op, fold.values);
    return fold.kind != Fold::Nothing;
  });
}

RunResult Run::drive() {
  if (options.walk) {
    walkAndApplyPatterns(scope, rules.frozen, this);
  } else {
    // Not 10, as upstream: running out is an error here, and must mean a loop.
    constexpr int64_t manyIterations = 1000;
    bool limited = options.maxIterations >= 0;
    GreedyRewriteConfig config;
    config.setListener(this)
        .enableFolding(false) // FolderPattern does it, with checks.
        .enableConstantCSE(options.cseConstants)
        .setUseTopDownTraversal(options.topDown)
        .setMaxIterations(limited ? options.maxIterations : manyIterations)
        .setRegionSimplificationLevel(static_cast<GreedySimplifyRegionLevel>(
            options.regionSimplification));
    result.converged =
        succeeded(applyPatternsGreedily(scope, rules.frozen, config));
    if (!result.converged && !limited && !halted)
      blameRecentRules();
  }
  result.converged &= !halted;
  counts.resize(rules.names.size());
  for (auto [rule, count] : llvm::enumerate(counts))
    if (count.tried || llvm::is_contained(result.culprits, rule))
      result.counts.emplace_back(rule, rules.names[rule], count);
  return std::move(result);
}

struct PythonPattern : RewritePattern {
  template <typename Root>
  PythonPattern(Root root, size_t rule, int benefit, MLIRContext *context)
      : RewritePattern(root, benefit, context), rule(rule) {}
  static auto anyOp() { return MatchAnyOpTypeTag(); }
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return Run::current->applyPython(rule, op, rewriter);
  }
  size_t rule;
};

struct FolderPattern : RewritePattern {
  explicit FolderPattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), foldBenefit, context) {}
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return Run::current->applyFolder(op, rewriter);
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
    return Run::current->attempt(rule, "pattern", op, [&] {
      if (op->getName() != guarded) {
        GuardTable &table = *Run::current->rules.selection.guards;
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

/// Gives the reason if a guard has kept the action from running.
StringRef perform(function_ref<void()> act, const tracing::Action &action) {
  // Our own driver asks the guards itself.
  if (Enforcement::current && !Run::current)
    return Enforcement::current->perform(act, action);
  act();
  return {};
}

} // namespace

Driver::Driver(MLIRContext *context, std::vector<PythonRule> python,
               UpstreamSelection selection)
    : rules(std::make_unique<Rules>()) {
  rules->python = std::move(python);
  rules->selection = std::move(selection);
  // Among patterns of equal benefit, the first added is tried first.
  RewritePatternSet patterns(context);
  for (const PythonRule &rule : rules->python) {
    size_t number = rules->add(rule.name);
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
            pattern, rules->add(name.shown()), name.base));
    }
  }
  rules->frozen = std::move(patterns);
}

Driver::~Driver() = default;

RunResult Driver::run(Operation *scope, const RunOptions &options) {
  if (!options.walk && !isIsolated(scope))
    throw Mistake("the greedy driver needs an op that is isolated from above, "
                  "such as a module or a function, not ",
                  describe(scope));
  Rewriting rewriting(scope);
  return Run(*rules, scope, options).drive();
}

void observeStockPasses(MLIRContext *context,
                        std::optional<Observer> observer) {
  StockListener::offerPattern(context, observer.has_value());
  if (!observer && Enforcement::current)
    return context->registerActionHandler(perform);
  if (!observer)
    return context->registerActionHandler(nullptr);
  context->registerActionHandler(
      [observer = *observer, greedy = false, context](
          function_ref<void()> act, const tracing::Action &action) mutable {
        // The passes have their patterns by now, and our own driver wants none.
        StockListener::offerPattern(context, false);
        // Not in a conversion, whose IR is invalid until the end.
        if (action.getTag() != ApplyPatternAction::tag || Run::current ||
            !greedy) {
          llvm::SaveAndRestore within(
              greedy, action.getTag() == "GreedyPatternRewriteIteration");
          std::optional<StockListener> listener;
          if (greedy && !Run::current && observer.snapshot)
            listener.emplace(
                *observer.snapshot,
                cast<Region *>(action.getContextIRUnits()[0])->getParentOp());
          return void(perform(act, action));
        }
        auto *op = cast<Operation *>(action.getContextIRUnits()[0]);
        UpstreamName name = nameOfPattern(action);
        if (name.base == StockListener::patternName) {
          act();
          return StockListener::afterPattern(op);
        }
        Activity activity("pattern", name.shown(), "", op);
        if (!observer.begin(name.shown(), op))
          return;
        StringRef objection = perform(act, action);
        observer.end(/*applied=*/false, objection.str());
      });
}

} // namespace shapetools
