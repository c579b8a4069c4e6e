// The wrapper around every attempt at a rule, Python's or upstream's, in both
// drivers. It counts, times and traces the attempt, polls for Ctrl-C, and
// catches what it throws: no exception may unwind through MLIR.
#pragma once

#include "debug/crash_handler.h"
#include "debug/observer.h"

#include <chrono>
#include <exception>

namespace shapetools {

/// How messages name a rule or another callback.
struct RuleName {
  /// `origin` is the "file:line" of Python code, and empty for upstream's C++.
  std::string kind, name, origin;
};

struct RuleCount {
  int64_t tried = 0, applied = 0;
  double seconds = 0;
};

/// What a run calls in Python, besides the rules.
struct RunHooks {
  /// Throws on Ctrl-C.
  std::function<void()> poll;
  /// Takes the exception that ends the run, while its handles are still good.
  std::function<void(std::exception_ptr)> fail;
  std::optional<Observer> observer;
};

class AttemptRunner {
public:
  /// If the driver `mayStop`, the observer can halt the run.
  AttemptRunner(const RunHooks &hooks, bool mayStop)
      : hooks(hooks), mayStop(mayStop) {}

  /// Gives what `body` gives: whether the rule applied. If not, `body` may have
  /// set `reason`. If anything throws, `onException` runs in the handler.
  template <typename Body, typename Handler>
  bool run(const RuleName &rule, RuleCount &count, Operation *op, bool isTimed,
           const std::string &reason, Body body, Handler onException) {
    using Clock = std::chrono::steady_clock;
    Activity activity(rule.kind.c_str(), rule.name, rule.origin, op);
    bool applied = false;
    try {
      if (++attempts % pollInterval == 0)
        hooks.poll();
      if (hooks.observer && !hooks.observer->begin(rule.name, op) && mayStop) {
        halt();
        return false;
      }
      auto start = isTimed ? Clock::now() : Clock::time_point();
      applied = body();
      ++count.tried;
      count.applied += applied;
      if (isTimed)
        count.seconds +=
            std::chrono::duration<double>(Clock::now() - start).count();
      if (hooks.observer && !halted)
        hooks.observer->end(applied, reason);
    } catch (...) {
      onException();
    }
    return applied;
  }

  /// Halts, and hands Python the current exception if it is the first failure.
  void reportException() {
    if (!std::exchange(halted, true))
      hooks.fail(std::current_exception());
  }

  /// Neither driver can be stopped, so each must skip its rules from now on.
  void halt() { halted = true; }
  bool isHalted() const { return halted; }

private:
  static constexpr uint64_t pollInterval = 1024;
  const RunHooks &hooks;
  const bool mayStop;
  bool halted = false;
  uint64_t attempts = 0;
};

} // namespace shapetools
