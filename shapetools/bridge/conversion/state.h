// What the parts of one conversion share: the rules' names and counts, the type
// converter, the undo log, and the first failure.
#pragma once

#include "conversion/conversion.h"

#include <deque>

namespace shapetools {

class ConversionState {
public:
  ConversionState(Operation *scope, const Conversion &conversion,
                  const ConversionCalls &calls);

  /// The driver has started on `converted`: the scope, or its own copy of it.
  void start(Operation *converted);

  size_t addRule(RuleName name);
  const std::string &nameOf(size_t rule) const { return rules[rule].name.name; }
  bool isPython(size_t rule) const {
    return rule < conversion.callbacks.size();
  }
  const TypeConverter *converter() const {
    return conversion.hasConverter ? &types : nullptr;
  }

  /// Only the first failure is kept.
  void fail(ConversionFailure first);
  /// Call it in the handler of the exception.
  void failByException(size_t rule, const OpSummary &op);
  bool hasFailed() const { return failure.has_value(); }
  /// Runs a callback, and says whether that went well. No exception gets out.
  bool callPython(size_t rule, const OpSummary &op, function_ref<void()> call);

  /// For the user's listener.
  void record(const char *kind, Operation *op);

  Operation *const scope;
  MLIRContext *const context;
  const Conversion &conversion;
  const ConversionCalls &calls;

  struct Counted {
    RuleName name;
    RuleCount count;
  };
  /// Of every rule, by number. Python's callbacks come first.
  std::deque<Counted> rules;
  TypeConverter types;
  AttemptRunner runner;
  std::optional<Events> events;
  /// From `start` on.
  std::optional<UndoLog> undoLog;
  std::optional<ConversionFailure> failure;
  /// The attempt under way, if there is one.
  Attempt *attempt = nullptr;
  /// The op that the driver is at, for an error in a type rule.
  OpSummary latest;

private:
  void addTypeRules();
};

} // namespace shapetools
