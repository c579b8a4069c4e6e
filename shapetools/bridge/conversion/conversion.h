// Runs Python patterns and upstream's together in upstream's dialect
// conversion.
#pragma once

#include "conversion/events.h"
#include "conversion/transaction.h"
#include "greedy/driver.h"

#include <map>

namespace shapetools {

/// What to convert, and how. Python's functions go by number, in `callbacks`.
struct Conversion {
  struct Callback {
    std::string kind, name, origin;
  };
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
  struct Legality {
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
  std::vector<Callback> callbacks;
  std::vector<Rule> rules;
  std::vector<Legality> target;
  std::vector<size_t> typeRules, sourceMaterializations, targetMaterializations;
  std::optional<size_t> listener;
  /// Upstream's patterns to run, and its patterns and folders not to.
  std::set<std::string> on, off;
  GuardTable *guards;
};

/// The way into Python. All but `fail` may throw.
struct ConversionCalls {
  /// Runs a pattern, and finishes the step.
  std::function<bool(const Conversion::Rule &, Step &, ArrayRef<ValueRange>)>
      pattern;
  std::function<Fold(size_t, Step &)> folder;
  std::function<std::optional<Types>(size_t, Type)> typeRule;
  std::function<std::optional<bool>(size_t, Operation *)> predicate;
  /// Builds before `cast` what is to take its place.
  std::function<std::optional<Values>(size_t, Operation *cast, bool isSource)>
      materialization;
  std::function<void(size_t, const Event &)> listener;
  /// Those of each PDL pattern.
  std::map<size_t, NativeCalls> natives;
  /// Throws on Ctrl-C.
  std::function<void()> poll;
  /// Takes the exception that ends the run, while its handles are still good.
  std::function<void(std::exception_ptr)> fail;
  std::optional<Observer> observer;
};

/// An op as a message names it, which outlives the op.
struct Mention {
  explicit Mention(Operation *op);
  OperationName name;
  Location location;
  SmallVector<Type, 4> operands, results;
};

/// An op that could not be legalized, and what was tried on it.
struct Refusal {
  struct Attempt {
    size_t rule;
    std::string reason;
    /// If it applied, the op for which it had to be rolled back.
    std::shared_ptr<Refusal> cause;
  };
  Mention op;
  /// What the target says of the op, such as "is marked illegal".
  std::string standing;
  std::vector<Attempt> attempts;
};

/// Why a conversion failed.
struct ConversionFailure {
  enum Kind { Raised, Illegal, NeedsRollback, NoMaterialization, Invalid } kind;
  Mention op;
  std::string message;
  /// The rule at fault comes first, and then those that led to it.
  SmallVector<size_t> culprits = {};
  std::shared_ptr<Refusal> refusal = nullptr;
  std::vector<std::pair<Location, std::string>> notes = {};
  /// The driver could not undo its work, so the IR was put back from a copy.
  bool restored = false;
};

struct ConversionResult {
  /// Of every rule, by number. Python's callbacks come first.
  std::vector<std::pair<std::string, RunResult::Count>> counts;
  std::optional<ConversionFailure> failure;
  /// What an analysis found.
  std::vector<Operation *> legalizable;
};

/// After a failure, the IR is as it was.
ConversionResult convert(Operation *scope, const Conversion &conversion,
                         const ConversionCalls &calls);

} // namespace shapetools
