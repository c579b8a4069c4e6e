// Runs Python rules and upstream's together in upstream's rewrite drivers.
#pragma once

#include "greedy/compiled_call.h"
#include "greedy/transaction.h"
#include "pdl/pdl.h"
#include "rewriter/attempt_runner.h"
#include "upstream/guards.h"

#include <set>

namespace shapetools {

struct PythonRule {
  std::string name, origin;
  /// Op names, or nothing for any op.
  std::optional<std::vector<std::string>> roots;
  int benefit;
  bool isFolder;
  /// If it is a PDL pattern, which has no function of its own.
  std::optional<PdlSource> pdl;
  /// The same function in C++, which falls back on Python where that would
  /// raise.
  std::optional<CompiledRule> compiled = std::nullopt;
  std::optional<Prefilter> onlyIf = std::nullopt;
};

/// Which of upstream's rules run. A name is "Name" or "Name<root.op>".
struct UpstreamSelection {
  bool allPatterns, allFolders;
  std::set<std::string> on, off;
  GuardTable *guards;
};

struct RunOptions : RunHooks {
  bool walk, topDown, cseConstants, foldRemarks;
  /// A GreedySimplifyRegionLevel.
  int regionSimplification;
  /// With no limit on rewrites, rules that do not converge are detected
  /// instead.
  int64_t maxIterations, maxRewrites;
  /// Runs Python rule number `rule`, and finishes the transaction.
  std::function<bool(size_t rule, GreedyTransaction &)> call;
  /// For each Python rule, of which only the PDL patterns use them.
  std::vector<NativeCalls> natives;
};

struct RunResult {
  /// Python rules come first, in the order given.
  std::vector<std::tuple<size_t, std::string, RuleCount>> counts;
  bool converged = true, changed = false;
  /// The rules that changed a symbol.
  std::set<size_t> symbolEditors;
  /// The rule that failed, or those that do not converge, and where.
  std::vector<size_t> culprits;
  std::optional<Location> location;
  std::string opName, opText;
};

class Driver {
public:
  Driver(MLIRContext *context, std::vector<PythonRule> rules,
         UpstreamSelection selection);
  ~Driver();
  RunResult run(Operation *scope, const RunOptions &options);

  /// Both names of each upstream pattern that `selection.off` turned off.
  std::set<std::string> turnedOff;

  struct Rules;

private:
  std::unique_ptr<Rules> rules;
};

} // namespace shapetools
