#include "greedy/convergence.h"

namespace shapetools {

/// A chain of rewrites this long, plus one for each op, is taken for a loop.
static constexpr int64_t maxGenerations = 10000;
static constexpr int64_t generationsPerCostlyStep = 16, cheapStepsPerStep = 16;
static constexpr int64_t growthAllowance = 100000, growthFactor = 20;

bool ConvergenceCheck::diverges(Operation *root) {
  ++applications;
  if (editsInCircles(root) || explodes())
    return true;
  // A run that has not yet rewritten each op twice is spared the bookkeeping.
  if (!firstSize ||
      (!isCostly && applications < std::max(maxGenerations, 2 * firstSize)))
    return false;
  generation += isCostly ? generationsPerCostlyStep : 1;
  if (root)
    generations[root] = generation;
  for (Operation *op : inserted)
    generations[op] = generation;
  return generation > maxGenerations + firstSize;
}

/// IR that doubles at each step fills the memory long before any count is high.
bool ConvergenceCheck::explodes() {
  growth += inserted.size();
  // Counting costs a tenth of a PDL run, so a run that only shrinks never does.
  // The first count waits for as much time, not as many steps, as in Python.
  int64_t work = applications - cheapSteps + cheapSteps / cheapStepsPerStep;
  if (firstSize ? growth < lastSize + maxGenerations
                : !isCostly && work + growth < maxGenerations)
    return false;
  lastSize = 0;
  scope->walk([&](Operation *) { ++lastSize; });
  if (!firstSize)
    firstSize = std::max<int64_t>(1, lastSize - growth);
  growth = 0;
  return lastSize > growthAllowance + growthFactor * firstSize;
}

/// Each edit to a large op has all of it verified, so a loop of those would
/// take minutes to reach the limit. It shows sooner as IR that comes back.
bool ConvergenceCheck::editsInCircles(Operation *root) {
  streak = root && root == lastEdited ? streak + 1 : 0;
  lastEdited = root;
  constexpr uint64_t minStreak = 256, window = 16;
  if (streak < minStreak || streak - llvm::bit_floor(streak) >= window) {
    states.clear();
    return false;
  }
  states.emplace_back(topLevelOf(scope));
  return llvm::count(states, states.back()) > 1;
}

} // namespace shapetools
