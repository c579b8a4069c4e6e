#include "conversion/upstream_sets.h"

#include "compat/pass_manager.h"
#include "conversion/structural.h"
#include "upstream/canonicalizations.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/ShapeToStandard/ShapeToStandard.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Shape/Transforms/Passes.h"

namespace shapetools {
namespace {

struct UpstreamSet {
  const char *name, *dialects;
  void (*populate)(RewritePatternSet &);
};

const UpstreamSet upstreamSets[] = {
    {"arith-expand", "arith vector", arith::populateArithExpandOpsPatterns},
    {"convert-complex-to-standard", "arith math",
     [](RewritePatternSet &patterns) {
       populateComplexToStandardConversionPatterns(patterns);
     }},
    {"convert-scf-to-cf", "arith cf",
     populateSCFToControlFlowConversionPatterns},
    {"convert-shape-constraints", "cf",
     populateConvertShapeConstraintsConversionPatterns},
    {"convert-shape-to-std", "arith scf tensor",
     populateShapeToStandardConversionPatterns},
    {"lower-affine", "arith memref scf vector",
     populateAffineToStdConversionPatterns},
    {"remove-shape-constraints", "shape",
     populateRemoveShapeConstraintsPatterns},
    {"shape-to-shape-lowering", "arith", populateShapeRewritePatterns},
};

template <typename Visit>
void forEachConversion(MLIRContext *context, Visit visit) {
  for (const UpstreamSet &set : upstreamSets) {
    RewritePatternSet patterns(context);
    set.populate(patterns);
    for (auto &pattern : patterns.getNativePatterns())
      visit(set, UpstreamName(pattern->getDebugName(), pattern->getRootKind()),
            pattern);
  }
}

} // namespace

std::vector<std::tuple<std::string, std::string, std::string, std::string>>
listConversions(MLIRContext *context) {
  decltype(listConversions(context)) names;
  forEachConversion(context, [&](auto &set, UpstreamName name, auto &) {
    names.emplace_back(set.name, name.shown(), name.base, name.qualified);
  });
  TypeConverter types;
  ConversionTarget target(*context);
  RewritePatternSet structural(context);
  populateStructural(types, structural, target);
  for (auto &pattern : structural.getNativePatterns()) {
    UpstreamName name(pattern->getDebugName(), pattern->getRootKind());
    names.emplace_back("", name.shown(), name.base, name.qualified);
  }
  return names;
}

RewritePatternSet conversionsNamed(MLIRContext *context,
                                   std::set<std::string> names) {
  RewritePatternSet chosen(context);
  if (names.empty())
    return chosen;
  bool mayLoad = mayReconfigureContexts();
  forEachConversion(context, [&](auto &set, UpstreamName name, auto &pattern) {
    if (!names.count(name.qualified))
      return;
    for (StringRef dialect : llvm::split(set.dialects, ' '))
      if (!(mayLoad ? context->getOrLoadDialect(dialect)
                    : context->getLoadedDialect(dialect)))
        throw UsageError("the patterns of '", set.name, "' need the dialect '",
                         dialect, "', which is not loaded");
    chosen.add(std::move(pattern));
  });
  return chosen;
}

} // namespace shapetools
