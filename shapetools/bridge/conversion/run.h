// One run of the conversion driver.
//
// No exception may unwind through MLIR, and the driver has no way to stop. So
// after a failure the target calls every op illegal, which makes the driver
// roll back. Where it cannot, every op is legal, and the IR is put back from a
// copy.
#pragma once

#include "conversion/conversion.h"

#include <deque>

namespace shapetools {

class ConversionRun : public RewriterBase::Listener {
public:
  ConversionRun(Operation *scope, const Conversion &conversion,
                const ConversionCalls &calls);
  ConversionResult run();

  // What the patterns do (attempts.cpp).
  using Body = function_ref<bool(Attempt &)>;
  LogicalResult attempt(size_t rule, Operation *op, PatternRewriter &rewriter,
                        bool recursive, Body body);
  bool applyPython(const Conversion::Rule &rule, Operation *op,
                   ArrayRef<ValueRange> operands);
  bool applyPdl(const Conversion::Rule &rule, PdlPattern &pattern,
                Operation *op);
  bool applyUpstream(const RewritePattern &pattern, StringRef name,
                     bool isStructural, Operation *op, Attempt &attempt);
  LogicalResult applyFolder(const Conversion::Rule *python, Operation *op,
                            PatternRewriter &rewriter);
  /// Every other pattern has failed on `op`.
  LogicalResult giveUp(Operation *op);

  const TypeConverter *converter() const {
    return conversion.hasConverter ? &types : nullptr;
  }

private:
  /// A pattern that is being tried, or whose work is being legalized.
  struct Frame {
    const Pattern *pattern;
    Operation *op;
    size_t journalMark, eventCount;
    /// Nothing for a folder that found nothing to do.
    std::optional<size_t> rule = {};
    bool applied = false, rollingBack = false;
    std::string reason = {};
    /// What has been tried on the op that it is having legalized.
    std::vector<Refusal::Attempt> tried = {};
    std::shared_ptr<Refusal> cause = nullptr;
  };

  // set_up.cpp
  void addTypeRules();
  void addLegality();
  void addPatterns(RewritePatternSet &patterns, RewritePatternSet structural);
  size_t addRule(std::string name);
  std::optional<size_t> upstreamFolderOf(OperationName op);
  std::optional<bool> isLegal(Operation *op, bool mayBeRecursive = false);
  bool wasReplaced(Operation *op);

  // attempts.cpp
  template <typename Function>
  auto withStep(const Conversion::Rule &, Operation *, Function);
  bool fold(const Conversion::Rule *python, Operation *op, Attempt &attempt);
  bool mayBeLegalized(Operation *constant);
  std::shared_ptr<Refusal> refusalOf(Operation *op,
                                     std::vector<Refusal::Attempt> tried);
  std::vector<Refusal::Attempt> &triedBelow(size_t depth);
  void notifyPatternBegin(const Pattern &pattern, Operation *op) override;
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override;

  // run.cpp
  LogicalResult drive(const FrozenRewritePatternSet &patterns);
  void begin(Operation *converted);
  void fail(ConversionFailure failure);
  void failByException(size_t rule, const Mention &op);
  /// Runs Python, and says whether that went well. No exception gets out.
  bool guarded(size_t rule, const Mention &op, function_ref<void()> call);
  bool hasFailed() const { return result.failure.has_value(); }
  bool rollsBack() const { return conversion.rollback; }
  void checkVerifies();
  void tellListener();
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override;
  void notifyOperationModified(Operation *op) override;
  void notifyOperationReplaced(Operation *op, ValueRange) override;
  void notifyOperationErased(Operation *op) override;
  void notifyBlockInserted(Block *, Region *from, Region::iterator) override;
  void notifyBlockErased(Block *) override;

  // materializations.cpp
  void resolveCasts();
  bool materialize(Operation *cast, size_t callback, bool isSource);
  void explainCast(Operation *cast);

  Operation *const scope;
  MLIRContext *const context;
  const Conversion &conversion;
  const ConversionCalls &calls;
  ConversionResult result;

  TypeConverter types;
  /// What the user asked for, and what the driver is told.
  ConversionTarget wanted, told;
  DenseSet<OperationName> patternRoots;
  bool hasPatternForAnyOp = false;
  DenseMap<OperationName, std::optional<size_t>> upstreamFolders;
  /// Of every rule, by number.
  std::deque<std::pair<std::string, RunResult::Count>> rules;

  std::optional<Events> events;
  /// An analysis works on a copy of the scope, so this waits for the driver.
  std::optional<Ledger> ledger;
  std::deque<Frame> frames;
  std::vector<Refusal::Attempt> triedAtTop;
  /// The driver ends a pattern twice if it rolls it back.
  bool endsAgain = false;
  Attempt *current = nullptr;
  /// The op that the driver is at, for an error in a type rule.
  Mention latest;
  int64_t attempts = 0;
  /// The driver first lists the ops, and asks only which to look into.
  bool listing = true;
  Operation *probed = nullptr;
  int probeHits = 0;
};

} // namespace shapetools
