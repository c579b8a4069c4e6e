#include "pdl/instrumentation.h"

#include "support/unknown_ops.h"

#include "compat/pass_manager.h"

#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/Dialect/PDL/IR/PDLTypes.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Parser/Parser.h"

namespace shapetools {
namespace {

PDLValue::Kind kindOf(Type type) {
  using Kind = PDLValue::Kind;
  if (auto range = dyn_cast<pdl::RangeType>(type))
    return isa<pdl::TypeType>(range.getElementType()) ? Kind::TypeRange
                                                      : Kind::ValueRange;
  if (isa<pdl::AttributeType>(type))
    return Kind::Attribute;
  if (isa<pdl::OperationType>(type))
    return Kind::Operation;
  return isa<pdl::TypeType>(type) ? Kind::Type : Kind::Value;
}

class Preparer {
public:
  Preparer(PreparedPattern &prepared, bool converts)
      : sites(prepared.sites),
        pattern(*prepared.module->getOps<pdl::PatternOp>().begin()),
        rewrite(pattern.getRewriter()), builder(pattern.getContext()),
        converts(converts) {}

  void prepare() {
    pattern.walk([&](pdl::OperationOp op) { loadDialectOf(op); });
    spellOutExternalRewrite();
    bool hasNativeRewrites =
        !body().getOps<pdl::ApplyNativeRewriteOp>().empty();
    numberNatives();
    for (auto op : llvm::to_vector(body().getOps<pdl::OperationOp>()))
      giveResultTypes(op);
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(body())))
      if (isa<pdl::ResultsOp>(op) ||
          (isa<pdl::ResultOp>(op) && !surelyExists(cast<pdl::ResultOp>(op)))) {
        builder.setInsertionPointAfter(op);
        call(NativeSite::RequireResult, op->getLoc(), {}, op->getResults());
      }
    if (hasNativeRewrites || converts)
      ownMatchedValues();
  }

  bool matchesOnlyProducers() {
    if (!rewrite.getRoot())
      return false;
    llvm::SetVector<Operation *> reached;
    reached.insert(rewrite.getRoot().getDefiningOp());
    for (size_t next = 0; next < reached.size(); ++next)
      for (Value operand : reached[next]->getOperands())
        reached.insert(operand.getDefiningOp());
    return llvm::all_of(pattern.getBodyRegion().front(), [&](Operation &op) {
      return isa<pdl::OperationOp>(op)
                 ? reached.contains(&op)
                 : !isa<pdl::ApplyNativeConstraintOp>(op) || op.use_empty();
    });
  }

private:
  Block &body() { return rewrite.getBodyRegion().front(); }

  /// The bytecode holds op names, which stay unregistered if made too early.
  void loadDialectOf(pdl::OperationOp op) {
    if (!op.getOpName())
      return;
    MLIRContext *context = op.getContext();
    StringRef dialect = op.getOpName()->split('.').first;
    bool isKnown =
        context->getLoadedDialect(dialect) ||
        (mayReconfigureContexts() && context->getOrLoadDialect(dialect));
    if (!isKnown && rewrite->isAncestor(op) && !allowsUnknownOps(context))
      throw UsageError("it builds '", *op.getOpName(), "' at ",
                       placeOf(op.getLoc()), ", whose dialect is unknown");
  }

  /// `rewrite %root with "name"` is a call with the root first.
  void spellOutExternalRewrite() {
    if (!rewrite.getName())
      return;
    SmallVector<Value> arguments(rewrite->getOperands());
    builder.createBlock(&rewrite.getBodyRegion());
    pdl::ApplyNativeRewriteOp::create(builder, rewrite.getLoc(), TypeRange(),
                                      *rewrite.getName(), arguments);
    rewrite.removeNameAttr();
    rewrite.getExternalArgsMutable().clear();
  }

  std::string addSite(NativeSite::Kind kind, Location location, StringRef name,
                      TypeRange results) {
    sites.push_back({kind,
                     location,
                     name.str(),
                     llvm::map_to_vector<1>(results, kindOf),
                     {}});
    return std::to_string(sites.size() - 1);
  }

  Operation *call(NativeSite::Kind kind, Location location, TypeRange results,
                  ValueRange arguments, StringRef name = "") {
    return pdl::ApplyNativeRewriteOp::create(
        builder, location, results, addSite(kind, location, name, results),
        arguments);
  }

  void numberNatives() {
    pattern.walk([&](pdl::ApplyNativeConstraintOp op) {
      op.setName(addSite(op.getIsNegated() ? NativeSite::NegatedConstraint
                                           : NativeSite::Constraint,
                         op.getLoc(), op.getName(), op.getResultTypes()));
    });
    pattern.walk([&](pdl::ApplyNativeRewriteOp op) {
      op.setName(addSite(NativeSite::Rewrite, op.getLoc(), op.getName(),
                         op.getResultTypes()));
    });
  }

  /// The interpreter goes on with no op if inference fails.
  void giveResultTypes(pdl::OperationOp op) {
    auto isOpen = [&](Value type) {
      Operation *source = type.getDefiningOp();
      return isa<pdl::TypeOp, pdl::TypesOp>(source) &&
             rewrite->isAncestor(source) && source->getAttrs().empty() &&
             type.hasOneUse();
    };
    if (!llvm::all_of(op.getTypeValues(), isOpen))
      return;
    builder.setInsertionPoint(op);
    Type types = pdl::RangeType::get(builder.getType<pdl::TypeType>());
    if (op.hasTypeInference()) {
      auto arguments = llvm::to_vector(
          llvm::concat<Value>(op.getOperandValues(), op.getAttributeValues()));
      op.getTypeValuesMutable().assign(call(NativeSite::Infer, op.getLoc(),
                                            types, arguments, *op.getOpName())
                                           ->getResults());
      sites.back().attributeNames = op.getAttributeValueNames();
      return;
    }
    for (Operation *user : op->getUsers())
      if (auto replace = dyn_cast<pdl::ReplaceOp>(user);
          converts && replace && replace.getReplOperation() == op &&
          !rewrite->isAncestor(replace.getOpValue().getDefiningOp()))
        return op.getTypeValuesMutable().assign(
            call(NativeSite::TypesOfReplaced, op.getLoc(), types,
                 replace.getOpValue())
                ->getResults());
  }

  static bool surelyExists(pdl::ResultOp result) {
    auto op = result.getParent().getDefiningOp<pdl::OperationOp>();
    return op &&
           llvm::count_if(op.getTypeValues().getTypes(),
                          llvm::IsaPred<pdl::TypeType>) > result.getIndex();
  }

  void ownMatchedValues() {
    for (Operation &op : pattern.getBodyRegion().front())
      for (Value matched : op.getResults()) {
        auto isInRewrite = [&](OpOperand &use) {
          return rewrite->isProperAncestor(use.getOwner());
        };
        bool isOfRoot = isa<pdl::ResultOp, pdl::ResultsOp>(op) &&
                        op.getOperand(0) == rewrite.getRoot();
        bool needsCopy = isa<pdl::RangeType>(matched.getType()) ||
                         (converts && isa<pdl::ValueType>(matched.getType()));
        if (!needsCopy || isOfRoot ||
            llvm::none_of(matched.getUses(), isInRewrite))
          continue;
        builder.setInsertionPointToStart(&body());
        Operation *copy =
            call(NativeSite::Own, op.getLoc(), matched.getType(), matched);
        matched.replaceUsesWithIf(copy->getResult(0), [&](OpOperand &use) {
          return isInRewrite(use) && use.getOwner() != copy;
        });
      }
  }

  std::vector<NativeSite> &sites;
  pdl::PatternOp pattern;
  pdl::RewriteOp rewrite;
  OpBuilder builder;
  const bool converts;
};

} // namespace

PreparedPattern preparePattern(StringRef text, MLIRContext *context,
                               bool converts) {
  if (mayReconfigureContexts())
    context->loadDialect<pdl::PDLDialect, pdl_interp::PDLInterpDialect>();
  else if (!context->getLoadedDialect("pdl") ||
           !context->getLoadedDialect("pdl_interp"))
    throw UsageError(
        "the dialects pdl and pdl_interp must be loaded before this "
        "pass manager starts");
  PreparedPattern prepared;
  std::string error = errorFrom(context, [&] {
    prepared.module = parseSourceString<ModuleOp>(text, context);
    return success(bool(prepared.module));
  });
  if (!error.empty())
    throw UsageError("it cannot be read in the context of this IR: ", error);
  Preparer preparer(prepared, converts);
  prepared.matchesOnlyProducers = preparer.matchesOnlyProducers();
  preparer.prepare();
  // Upstream would end the process instead.
  if (error = verifierError(*prepared.module); !error.empty())
    throw UsageError("it is not valid in the context of this IR: ", error);
  return prepared;
}

} // namespace shapetools
