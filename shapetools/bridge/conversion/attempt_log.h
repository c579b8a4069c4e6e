// Follows the driver's stack of patterns, to record why an op failed to
// legalize, and to roll the bridge's state back together with the IR.
#pragma once

#include "conversion/legality.h"

namespace shapetools {

class AttemptLog {
public:
  AttemptLog(ConversionState &state, const Legality &legality)
      : state(state), legality(legality) {}

  /// A pattern that is being tried, or whose new ops are being legalized.
  struct Entry {
    const Pattern *pattern;
    Operation *op;
    size_t undoMark, eventCount;
    /// Nothing for a folder that found nothing to do.
    std::optional<size_t> rule = {};
    bool applied = false, isRolledBack = false;
    std::string reason = {};
    /// What has been tried on the new op that is being legalized.
    std::vector<LegalizationFailure::Attempt> tried = {};
    std::shared_ptr<LegalizationFailure> cause = nullptr;
  };

  void begin(const Pattern &pattern, Operation *op);
  void end(LogicalResult status);
  Entry &innermost() { return stack.back(); }
  size_t depth() const { return stack.size(); }
  /// Whether the innermost pattern is being tried on an op that came of its own
  /// application.
  bool isRecursing() const;

  /// The catch-all pattern of benefit 0: every other has failed on `op`.
  LogicalResult giveUp(Operation *op);

private:
  std::vector<LegalizationFailure::Attempt> &triedAt(size_t depth);

  ConversionState &state;
  const Legality &legality;
  std::deque<Entry> stack;
  std::vector<LegalizationFailure::Attempt> triedAtTop;
  PatternEnds ends;
};

} // namespace shapetools
