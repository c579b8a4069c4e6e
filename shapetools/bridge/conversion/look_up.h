// The driver's 1:N values for any values. Its only public way to them is the
// operands of a pattern.
#pragma once

#include "conversion/transaction.h"

namespace shapetools {

/// With a converter it may put in casts. Without, it gives the latest values.
inline Groups lookUp(ValueRange values, const TypeConverter *converter,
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
    mutable Groups groups;
  };
  if (values.empty())
    return {};
  OpBuilder nowhere(rewriter.getContext());
  OwningOpRef<UnrealizedConversionCastOp> user =
      UnrealizedConversionCastOp::create(nowhere, values.front().getLoc(),
                                         TypeRange(), values);
  Reader reader(converter, rewriter.getContext());
  if (failed(reader.matchAndRewrite(*user, rewriter)))
    throw Mistake(listOf(values), " could not be converted");
  return std::move(reader.groups);
}

} // namespace shapetools
