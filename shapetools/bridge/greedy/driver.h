// Runs Python rules and upstream's together in upstream's rewrite drivers.
#pragma once

#include "debug/snapshot.h"
#include "greedy/compiled_call.h"
#include "greedy/transaction.h"
#include "pdl/pdl.h"
#include "upstream/guards.h"

#include <exception>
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
  /// The same function in C++, which hands over to Python where that would
  /// raise.
  std::optional<NativeRule> native = std::nullopt;
  std::optional<Prefilter> onlyIf = std::nullopt;
};

/// Which of upstream's rules run. A name is "Name" or "Name<root.op>".
struct UpstreamSelection {
  bool allPatterns, allFolders;
  std::set<std::string> on, off;
  GuardTable *guards;
};

/// Told of each attempt at a rule, for the debugging aids. Each may throw.
struct Observer {
  /// False stops the run.
  std::function<bool(const std::string &rule, Operation *)> begin;
  std::function<void(bool applied, const std::string &reason)> end;
  /// A conversion has rolled back what it applied.
  std::function<void(const std::string &rule, Operation *,
                     const std::string &reason)>
      undone;
  Snapshot *snapshot;
};

struct RunOptions {
  bool walk, topDown, cseConstants, foldRemarks;
  /// A GreedySimplifyRegionLevel.
  int regionSimplification;
  /// With no limit on rewrites, rules that never settle are detected instead.
  int64_t maxIterations, maxRewrites;
  /// Runs Python rule number `rule`, and finishes the transaction.
  std::function<bool(size_t rule, Transaction &)> call;
  /// For each Python rule, of which only the PDL patterns use them.
  std::vector<NativeCalls> natives;
  /// Throws on Ctrl-C.
  std::function<void()> poll;
  /// Takes the exception that ends the run, while its handles are still good.
  std::function<void(std::exception_ptr)> fail;
  std::optional<Observer> observer;
};

struct RunResult {
  struct Count {
    int64_t tried = 0, applied = 0;
    double seconds = 0;
  };
  /// Python rules come first, in the order given.
  std::vector<std::tuple<size_t, std::string, Count>> counts;
  bool converged = true, changed = false;
  /// The rules that changed a symbol.
  std::set<size_t> symbolEditors;
  /// The rule that failed, or those that do not settle, and where.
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

/// Shows `observer` the patterns that stock passes try; null ends that.
/// Its callbacks must not throw. Either way, an `Enforcement` sees them too.
void observeStockPasses(MLIRContext *context, std::optional<Observer> observer);

} // namespace shapetools
