// One run of the greedy driver or the walk driver: what its patterns call.
#pragma once

#include "greedy/convergence.h"
#include "greedy/driver.h"

#include <deque>

namespace shapetools {

struct Driver::Rules {
  struct Folder {
    enum { Off, SortOnly, On } mode;
    size_t rule;
    /// Null until `guardsOnFolder` is first asked.
    const OpGuards *guards;
  };
  size_t add(RuleName name) {
    names.push_back(std::move(name));
    return names.size() - 1;
  }
  Folder folderOf(OperationName op);
  /// It may throw, and so belongs inside an attempt.
  Guards guardsOnFolder(OperationName op, const Folder &folder);

  std::vector<PythonRule> python;
  /// For each of those, null unless it is a PDL pattern.
  std::vector<std::unique_ptr<PdlPattern>> pdl;
  UpstreamSelection selection;
  /// Of every rule, by number. The Python ones come first.
  std::deque<RuleName> names;
  DenseMap<OperationName, Folder> folders;
  FrozenRewritePatternSet frozen;
};

class GreedyRun : public RewriterBase::Listener {
public:
  GreedyRun(Driver::Rules &rules, Operation *scope, const RunOptions &options);
  ~GreedyRun() override { current = outer; }

  RunResult drive();
  LogicalResult applyPython(size_t rule, Operation *, PatternRewriter &);
  LogicalResult applyFolder(Operation *, PatternRewriter &);

  /// Every attempt at a rule goes through here.
  template <typename Body>
  LogicalResult attempt(size_t rule, Operation *op, Body body,
                        bool isCounted = true);

  /// Frozen patterns outlive a run, and find it here.
  static inline thread_local GreedyRun *current = nullptr;
  Driver::Rules &rules;

private:
  enum class Outcome { Declined, Applied, Edited, FallsBack };
  Outcome applyCompiled(const PythonRule &, Operation *, PatternRewriter &,
                        function_ref<GreedyTransaction &()> start);
  void noteApplication(size_t rule, OperationName name, Location location);
  void blame(size_t rule, OperationName name, Location location);
  void blameRecentRules();

  void noteChange(Operation *op, Snapshot::Notice notice);
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override;
  void notifyOperationModified(Operation *op) override;
  void notifyOperationErased(Operation *op) override;
  void notifyMatchFailure(Location, function_ref<void(Diagnostic &)>) override;

  Operation *const scope;
  GreedyRun *const outer;
  const RunOptions &options;
  Snapshot *const snapshot;
  AttemptRunner runner;
  ConvergenceCheck convergence;
  FastPath fastPath;
  std::shared_ptr<Tracker> tracker;
  RunResult result;
  std::vector<RuleCount> counts;
  int64_t applications = 0;

  // The attempt under way. `root` is null once the op has been erased.
  Operation *root = nullptr;
  std::string reason;

  // For the message if the rules do not converge.
  std::array<size_t, 256> recentRules;
  std::optional<std::pair<OperationName, Location>> lastRoot;
};

template <typename Body>
LogicalResult GreedyRun::attempt(size_t rule, Operation *op, Body body,
                                 bool isCounted) {
  if (applications == options.maxRewrites)
    runner.halt();
  if (runner.isHalted())
    return failure();
  root = op;
  reason.clear();
  convergence.beginAttempt(op);
  OperationName name = op->getName();
  Location location = op->getLoc();
  if (rule >= counts.size())
    counts.resize(rules.names.size());
  RuleCount uncounted;
  // Reading the clock would be a good part of an attempt in C++.
  bool isTimed =
      options.observer || (rule < rules.python.size() && !rules.pdl[rule] &&
                           !rules.python[rule].compiled);
  bool applied =
      runner.run(rules.names[rule], isCounted ? counts[rule] : uncounted, op,
                 isTimed, reason, body, [&] { blame(rule, name, location); });
  if (applied && !runner.isHalted())
    noteApplication(rule, name, location);
  // After a failure the driver would offer the op to the next pattern.
  return success(applied || !root);
}

} // namespace shapetools
