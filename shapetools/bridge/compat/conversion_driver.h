// What the bridge needs of the dialect conversion driver, and MLIR 22 does not
// offer. Each depends on the order in which the driver makes its callbacks.
#pragma once

#include "mlir/Transforms/DialectConversion.h"

#include <vector>

namespace shapetools {
using namespace mlir;

/// Has the driver leave its unresolved materializations in the IR, each marked
/// with a debug attribute.
void keepPendingCasts(ConversionConfig &config);
/// Whether `op` is one of those, which the driver may yet take out.
bool isPendingCast(Operation *op);
/// Whether it is a source materialization, and not a target materialization.
bool isSourceCast(Operation *pendingCast);
/// Makes an ordinary `unrealized_conversion_cast` of it.
void unmarkCast(Operation *pendingCast);

/// The 1:N values that the driver has for each of `values`. With a converter it
/// may insert casts; without one, it gives the latest replacements.
FailureOr<std::vector<std::vector<Value>>>
remapValues(ValueRange values, const TypeConverter *converter,
            PatternRewriter &rewriter);

/// The driver has no way to abort. With rollback, it returns soon if every op
/// is illegal and every pattern fails. Without, it would assert on that, and
/// returns soon if every op is legal and every pattern succeeds.
inline bool legalityToAbort(bool allowsRollback) { return !allowsRollback; }
inline LogicalResult statusToAbort(bool allowsRollback) {
  return success(!allowsRollback);
}

/// Tells why the driver asks the target about an op. It goes through the ops
/// twice, from the scope down: to list them, and then to legalize them.
class LegalityQueries {
public:
  enum Purpose {
    /// The op is the scope, or in an analysis the driver's copy of it.
    Starting,
    /// Only recursive legality matters.
    Listing,
    Legalizing,
    /// `wasReplaced` is asking, and the answer must be "legal".
    Probing,
  };
  Purpose purposeOf(Operation *op);
  bool isProbing() const { return probed; }

  /// With rollback, a replaced op stays in the IR, and the driver has no query
  /// for that. `legalize` asks the target twice about a live op, and less often
  /// about a replaced one, so this counts the queries.
  bool wasReplaced(Operation *op, ConversionPatternRewriter &rewriter);

private:
  Operation *scope = nullptr, *probed = nullptr;
  bool isListing = true;
  int probeQueries = 0;
};

/// The driver calls `notifyPatternEnd` twice for a pattern that it rolls back.
class PatternEnds {
public:
  /// Whether this call is the second one, and so is to be ignored.
  bool isRepeat() { return std::exchange(expectsRepeat, false); }
  void noteEnd(bool isRolledBack) { expectsRepeat = isRolledBack; }

private:
  bool expectsRepeat = false;
};

} // namespace shapetools
