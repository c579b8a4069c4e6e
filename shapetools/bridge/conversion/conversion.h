// Runs Python patterns and upstream's together in upstream's dialect
// conversion.
#pragma once

#include "conversion/events.h"
#include "conversion/transaction.h"
#include "pdl/pdl.h"
#include "rewriter/attempt_runner.h"

#include <map>
#include <set>

namespace shapetools {

/// What to convert, and how. Python's functions go by number, in `callbacks`.
struct Conversion {
  struct Rule {
    enum Kind { Rewrite, Folder, OneToOne, OneToN };
    size_t callback;
    Kind kind;
    /// Op names, or nothing for any op.
    std::optional<std::vector<std::string>> roots;
    int benefit;
    bool usesConverter, recursive;
    std::optional<PdlSource> pdl;
    Prefilter onlyIf;
  };
  struct TargetRule {
    enum Subject { Op, Dialect, Unknown } subject;
    std::string name;
    enum Action { Legal, Illegal, Dynamic, Recursive } action;
    /// Without one, a dynamic rule asks whether the op's types are legal.
    std::optional<size_t> predicate;
    /// Those of its regions and attributes too.
    bool throughout;
  };

  enum Mode { Partial, Full, Analysis } mode;
  enum Folding { Never, BeforePatterns, AfterPatterns } folding;
  bool rollback, buildsMaterializations, structural, hasConverter;
  std::vector<RuleName> callbacks;
  std::vector<Rule> rules;
  std::vector<TargetRule> target;
  std::vector<size_t> typeRules, sourceMaterializations, targetMaterializations;
  std::optional<size_t> listener;
  /// Upstream's patterns to run, and its patterns and folders not to.
  std::set<std::string> on, off;
  GuardTable *guards;
};

/// The way into Python. Each function may throw.
struct ConversionCalls : RunHooks {
  /// Runs a pattern, and finishes the transaction.
  std::function<bool(const Conversion::Rule &, ConversionTransaction &,
                     ArrayRef<ValueRange>)>
      pattern;
  std::function<Fold(size_t, ConversionTransaction &)> folder;
  std::function<std::optional<Types>(size_t, Type)> typeRule;
  std::function<std::optional<bool>(size_t, Operation *)> predicate;
  /// Builds before `cast` what is to take its place.
  std::function<std::optional<Values>(size_t, Operation *cast, bool isSource)>
      materialization;
  std::function<void(size_t, const Event &)> listener;
  /// Those of each PDL pattern.
  std::map<size_t, NativeCalls> natives;
};

/// An op as a message names it, which outlives the op.
struct OpSummary {
  explicit OpSummary(Operation *op);
  OperationName name;
  Location location;
  SmallVector<Type, 4> operands, results;
};

/// An op that could not be legalized, and what was tried on it.
struct LegalizationFailure {
  struct Attempt {
    size_t rule;
    std::string reason;
    /// If it applied, the op for which it had to be rolled back.
    std::shared_ptr<LegalizationFailure> cause;
  };
  OpSummary op;
  /// What the target says of the op, such as "is marked illegal".
  std::string legality;
  std::vector<Attempt> attempts;
};

/// Why a conversion failed.
struct ConversionFailure {
  enum Kind { Raised, Illegal, NeedsRollback, NoMaterialization, Invalid } kind;
  OpSummary op;
  std::string message;
  /// The rule at fault comes first, and then those that led to it.
  SmallVector<size_t> culprits = {};
  std::shared_ptr<LegalizationFailure> legalization = nullptr;
  std::vector<std::pair<Location, std::string>> notes = {};
  /// The driver could not undo its work, so the IR was put back from a copy.
  bool restored = false;
};

struct ConversionResult {
  /// Of every rule, by number. Python's callbacks come first.
  std::vector<std::pair<std::string, RuleCount>> counts;
  std::optional<ConversionFailure> failure;
  /// What an analysis found.
  std::vector<Operation *> legalizable;
};

/// After a failure, the IR is as it was.
ConversionResult convert(Operation *scope, const Conversion &conversion,
                         const ConversionCalls &calls);

} // namespace shapetools
