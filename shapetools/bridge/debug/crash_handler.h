// If the process dies, it first says which pass and pattern were running.
#pragma once

#include "support/support.h"

#include <csignal>

namespace shapetools {

/// Names what this thread is doing, for as long as it lives.
class Activity {
public:
  /// `origin` is the "file:line" of Python code, and empty for upstream's C++.
  Activity(const char *kind, StringRef name, StringRef origin, Operation *op)
      : Activity(kind, name, origin, op->getName(), op->getLoc()) {}
  Activity(const char *kind, StringRef name, StringRef origin,
           OperationName opName, Location location)
      : kind(kind), name(name), origin(origin), opName(opName),
        location(location), outer(current) {
    current = this;
  }
  Activity(const Activity &) = delete;
  ~Activity() { current = outer; }

  const char *const kind;
  const StringRef name, origin;
  const OperationName opName;
  const Location location;
  const Activity *const outer;
  static inline thread_local const Activity *current = nullptr;
};

/// Install and remove the handlers of fatal signals. Calls may nest.
void armCrashHandler();
void disarmCrashHandler();

/// Makes Ctrl-C end the process whenever Python is not there to notice it.
void exitOnInterruptOutsidePython();

} // namespace shapetools
