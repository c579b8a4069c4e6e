#include "compat/conversion_driver.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {

static constexpr StringLiteral castKind = "__kind__";

void keepPendingCasts(ConversionConfig &config) {
  config.buildMaterializations = false;
  config.attachDebugMaterializationKind = true;
}

bool isPendingCast(Operation *op) {
  return op->getName().getStringRef() == "builtin.unrealized_conversion_cast" &&
         op->hasAttr(castKind);
}

bool isSourceCast(Operation *pendingCast) {
  auto kind = pendingCast->getAttrOfType<StringAttr>(castKind);
  return kind && kind == "source";
}

void unmarkCast(Operation *pendingCast) { pendingCast->removeAttr(castKind); }

// The driver's only public way to 1:N values is the operands of a pattern.
FailureOr<std::vector<std::vector<Value>>>
remapValues(ValueRange values, const TypeConverter *converter,
            PatternRewriter &rewriter) {
  struct Reader : ConversionPattern {
    Reader(const TypeConverter *converter, MLIRContext *context)
        : ConversionPattern(MatchAnyOpTypeTag(), 0, context) {
      typeConverter = converter;
    }
    using ConversionPattern::matchAndRewrite;
    LogicalResult matchAndRewrite(Operation *, ArrayRef<ValueRange> operands,
                                  ConversionPatternRewriter &) const override {
      for (ValueRange operand : operands)
        groups.emplace_back(operand.begin(), operand.end());
      return success();
    }
    mutable std::vector<std::vector<Value>> groups;
  };
  if (values.empty())
    return std::vector<std::vector<Value>>();
  OpBuilder nowhere(rewriter.getContext());
  OwningOpRef<UnrealizedConversionCastOp> user =
      UnrealizedConversionCastOp::create(nowhere, values.front().getLoc(),
                                         TypeRange(), values);
  Reader reader(converter, rewriter.getContext());
  if (failed(reader.matchAndRewrite(*user, rewriter)))
    return failure();
  return std::move(reader.groups);
}

LegalityQueries::Purpose LegalityQueries::purposeOf(Operation *op) {
  if (probed) {
    if (op == probed)
      ++probeQueries;
    return Probing;
  }
  if (!scope) {
    scope = op;
    return Starting;
  }
  if (op == scope)
    isListing = false;
  return isListing ? Listing : Legalizing;
}

bool LegalityQueries::wasReplaced(Operation *op,
                                  ConversionPatternRewriter &rewriter) {
  llvm::SaveAndRestore probing(probed, op);
  probeQueries = 0;
  (void)rewriter.legalize(op);
  return probeQueries < 2;
}

} // namespace shapetools
