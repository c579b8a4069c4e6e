#include "conversion/structural.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"

namespace shapetools {
namespace {

SmallVector<Value> flatten(ArrayRef<ValueRange> groups) {
  SmallVector<Value> values;
  for (ValueRange group : groups)
    llvm::append_range(values, group);
  return values;
}

/// A block is converted with the branch to it, and these have none.
SmallVector<Block *> orphansOf(Operation *op) {
  SmallVector<Block *> orphans;
  for (Block &block : op->getRegion(0))
    if (!block.isEntryBlock() && block.hasNoPredecessors())
      orphans.push_back(&block);
  return orphans;
}

bool hasLegalOrphans(Operation *op, const TypeConverter &types) {
  return llvm::all_of(orphansOf(op), [&](Block *block) {
    return types.isLegal(block->getArguments());
  });
}

LogicalResult convertSignature(Block *block, const TypeConverter &types,
                               ConversionPatternRewriter &rewriter) {
  auto signature = types.convertBlockSignature(block);
  return success(signature &&
                 rewriter.applySignatureConversion(block, *signature, &types));
}

struct ConvertExecuteRegionOpTypes : OpConversionPattern<scf::ExecuteRegionOp> {
  using Base::Base;
  LogicalResult
  matchAndRewrite(scf::ExecuteRegionOp op, OneToNOpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    SmallVector<Type> types;
    SmallVector<size_t> ends;
    for (Value result : op.getResults()) {
      if (failed(typeConverter->convertType(result, types)))
        return failure();
      ends.push_back(types.size());
    }
    for (Block *block : orphansOf(op))
      if (failed(convertSignature(block, *typeConverter, rewriter)))
        return failure();
    auto converted = scf::ExecuteRegionOp::create(rewriter, op.getLoc(), types,
                                                  op.getNoInline());
    rewriter.inlineRegionBefore(op.getRegion(), converted.getRegion(),
                                converted.getRegion().end());
    SmallVector<ValueRange> groups;
    size_t start = 0;
    for (size_t end : ends)
      groups.push_back(converted.getResults().take_front(end).drop_front(
          std::exchange(start, end)));
    rewriter.replaceOpWithMultiple(op, groups);
    return success();
  }
};

/// Upstream's is 1:1.
struct ConvertSwitchOpTypes : OpConversionPattern<cf::SwitchOp> {
  using Base::Base;
  LogicalResult
  matchAndRewrite(cf::SwitchOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    for (unsigned position = 0; position < op->getNumSuccessors(); ++position)
      if (failed(convertSignature(op->getSuccessor(position), *typeConverter,
                                  rewriter)))
        return failure();
    auto cases = llvm::map_to_vector(adaptor.getCaseOperands(), flatten);
    rewriter.replaceOpWithNewOp<cf::SwitchOp>(
        op, op.getFlag(), op.getDefaultDestination(),
        flatten(adaptor.getDefaultOperands()), op.getCaseValuesAttr(),
        op.getCaseDestinations(), llvm::to_vector_of<ValueRange>(cases));
    return success();
  }
};

/// Each of `attributes`, once for each type that its value converts to.
Attribute spread(Attribute attributes, TypeRange old,
                 const TypeConverter &types) {
  auto list = dyn_cast_if_present<ArrayAttr>(attributes);
  if (!list || list.size() != old.size())
    return attributes;
  SmallVector<Attribute> spread;
  SmallVector<Type> converted;
  for (auto [attribute, type] : llvm::zip(list, old)) {
    (void)types.convertType(type, converted);
    spread.resize(converted.size(), attribute);
  }
  return ArrayAttr::get(list.getContext(), spread);
}

/// The bounds of a loop, or the condition of a branch.
ValueRange controlOperandsOf(Operation *op) {
  if (isa<scf::ForOp>(op))
    return op->getOperands().take_front(3);
  return op->getOperands().take_front(isa<scf::IfOp, scf::ConditionOp>(op));
}

} // namespace

bool hasLegalTypes(Operation *op, const TypeConverter &types) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  auto signature =
      function ? dyn_cast<FunctionType>(function.getFunctionType()) : nullptr;
  return types.isLegal(op) && (!signature || types.isSignatureLegal(signature));
}

bool hasOnlyLegalTypes(Operation *op, const TypeConverter &types) {
  auto isLegalRegion = [&](Region &region) {
    return types.isLegal(region.getArguments());
  };
  auto isLegalAttribute = [&](NamedAttribute attribute) {
    auto type = dyn_cast<TypeAttr>(attribute.getValue());
    return !type || types.isLegal(type.getValue());
  };
  return hasLegalTypes(op, types) &&
         llvm::all_of(op->getRegions(), isLegalRegion) &&
         llvm::all_of(op->getAttrDictionary(), isLegalAttribute);
}

void populateStructural(const TypeConverter &types, RewritePatternSet &patterns,
                        ConversionTarget &target) {
  populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                 types);
  populateCallOpTypeConversionPattern(patterns, types);
  populateReturnOpTypeConversionPattern(patterns, types);
  scf::populateSCFStructuralTypeConversionsAndLegality(types, patterns, target);
  cf::populateCFStructuralTypeConversionsAndLegality(types, patterns, target);
  patterns.add<ConvertExecuteRegionOpTypes, ConvertSwitchOpTypes>(
      types, patterns.getContext());

  target.addDynamicallyLegalOp<func::FuncOp, scf::ExecuteRegionOp>(
      [&](Operation *op) {
        return hasLegalTypes(op, types) && hasLegalOrphans(op, types);
      });
  target.addDynamicallyLegalOp<func::CallOp, func::ReturnOp>(
      [&](Operation *op) { return types.isLegal(op); });
  target.addDynamicallyLegalOp<scf::YieldOp>(
      [&](Operation *op) -> std::optional<bool> {
        if (isa<scf::ExecuteRegionOp>(op->getParentOp()))
          return types.isLegal(op);
        return std::nullopt;
      });
}

bool applyStructural(const RewritePattern &pattern, Operation *op,
                     const TypeConverter &types, Attempt &attempt) {
  for (Value control : controlOperandsOf(op))
    if (!types.convertType(control)) {
      attempt.reason = concat("a bound or condition must stay one value, and ",
                              control.getType(), " does not");
      return false;
    }

  OperationName name = op->getName();
  auto function = dyn_cast<func::FuncOp>(op);
  bool hasSignature = function || isa<func::CallOp>(op);
  NamedAttrList carried(hasSignature ? op->getAttrDictionary()
                                     : op->getDiscardableAttrDictionary());
  carried.erase("function_type");
  auto carry = [&](StringRef key, TypeRange old) {
    if (Attribute attributes = spread(carried.get(key), old, types))
      carried.set(key, attributes);
  };
  carry("arg_attrs", function ? TypeRange(function.getArgumentTypes())
                              : TypeRange(op->getOperandTypes()));
  carry("res_attrs", function ? TypeRange(function.getResultTypes())
                              : TypeRange(op->getResultTypes()));

  if (failed(pattern.matchAndRewrite(op, attempt.rewriter)))
    return false;
  auto fresh = llvm::find_if(attempt.newOps, [&](Operation *built) {
    return built->getName() == name;
  });
  if (Operation *converted = function                        ? op
                             : fresh == attempt.newOps.end() ? nullptr
                                                             : *fresh)
    for (NamedAttribute attribute : carried)
      converted->setAttr(attribute.getName(), attribute.getValue());
  if (function)
    for (Block *block : orphansOf(op))
      (void)convertSignature(block, types, attempt.rewriter);
  return true;
}

} // namespace shapetools
