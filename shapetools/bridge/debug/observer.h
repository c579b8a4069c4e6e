// What `--trace`, `--why` and the other debugging aids are told by a driver.
#pragma once

#include "debug/snapshot.h"

namespace shapetools {

/// Notified of each attempt at a rule. Each function may throw.
struct Observer {
  /// False stops the run.
  std::function<bool(const std::string &rule, Operation *)> begin;
  std::function<void(bool applied, const std::string &reason)> end;
  /// A conversion has rolled back what it applied.
  std::function<void(const std::string &rule, Operation *,
                     const std::string &reason)>
      undone;
  Snapshot *snapshot;
  /// A folder has succeeded in a stock pass.
  std::function<void(Operation *)> folded;
};

} // namespace shapetools
