#include "registry/definitions.h"

#include "compat/op_hooks.h"
#include "compat/open_dialect.h"
#include "support/queries.h"
#include "upstream/folding.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

#include <map>

namespace shapetools {
namespace {

LogicalResult verifyConstant(Operation *op) {
  if (op->getNumOperands() || op->getNumResults() != 1 || !op->hasAttr("value"))
    return op->emitOpError("is a constant, and so needs no operand, one result "
                           "and the attribute 'value'");
  return success();
}

struct DefinableTrait {
  StringLiteral name;
  /// That of its class in `mlir::OpTrait`, if it is no interface.
  const char *className;
  LogicalResult (*verify)(Operation *);
};

constexpr DefinableTrait definable[] = {
    {"AlwaysSpeculatable", nullptr, nullptr},
    {"Commutative", "IsCommutative", nullptr},
    {"ConstantLike", "ConstantLike", verifyConstant},
    {"Elementwise", "Elementwise", OpTrait::impl::verifyElementwise},
    {"IsolatedFromAbove", "IsIsolatedFromAbove",
     OpTrait::impl::verifyIsIsolatedFromAbove},
    // What the op's regions do still counts.
    {"NoMemoryEffect", "HasRecursiveMemoryEffects", nullptr},
    {"NoTerminator", "NoTerminator", nullptr},
    {"SameOperandsAndResultShape", "SameOperandsAndResultShape",
     OpTrait::impl::verifySameOperandsAndResultShape},
    {"SameOperandsAndResultType", "SameOperandsAndResultType",
     OpTrait::impl::verifySameOperandsAndResultType},
    {"SameTypeOperands", "SameTypeOperands",
     OpTrait::impl::verifySameTypeOperands},
    {"Terminator", "IsTerminator", OpTrait::impl::verifyIsTerminator},
};

struct NoEffects : MemoryEffectOpInterface::FallbackModel<NoEffects> {
  void getEffects(Operation *,
                  SmallVectorImpl<MemoryEffects::EffectInstance> &) const {}
};

struct Speculatable : ConditionallySpeculatable::FallbackModel<Speculatable> {
  Speculation::Speculatability getSpeculatability(Operation *) const {
    return Speculation::RecursivelySpeculatable;
  }
};

LogicalResult verifyArity(Operation *op, Arity arity, int64_t count,
                          StringRef what) {
  if (count >= arity.least && (arity.most < 0 || count <= arity.most))
    return success();
  bool isShort = count < arity.least;
  StringRef bound = isShort ? "at least " : "at most ";
  return op->emitOpError("needs ") << (arity.least == arity.most ? "" : bound)
                                   << (isShort ? arity.least : arity.most)
                                   << " " << what << "(s), but has " << count;
}

LogicalResult runVerifier(const OpDefinition::Verifier &verifier,
                          Operation *op) {
  if (!verifier)
    return success();
  // It may explain itself with a diagnostic, as upstream's Python verifiers do.
  bool hasEmitted = false;
  ScopedDiagnosticHandler watch(op->getContext(), [&](Diagnostic &diagnostic) {
    hasEmitted |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
    return failure();
  });
  std::optional<std::string> problem = verifier(op);
  if (problem && !hasEmitted)
    op->emitOpError(*problem);
  return failure(problem || hasEmitted);
}

class DefinedOp final : public OpHooks {
public:
  DefinedOp(OpDefinition given, MLIRContext *context)
      : definition(std::move(given)), isCommutative(has("Commutative")),
        isConstant(has("ConstantLike")) {
    for (const DefinableTrait &trait : definable) {
      if (has(trait.name) && trait.className)
        traits.push_back(traitID(trait.className, context));
      if (has(trait.name) && trait.verify)
        traitVerifiers.push_back(trait.verify);
    }
  }

  bool has(StringRef trait) const {
    return llvm::is_contained(definition.traits, trait);
  }

  bool hasTrait(TypeID trait) const override {
    return llvm::is_contained(traits, trait);
  }

  LogicalResult fold(Operation *op, ArrayRef<Attribute> operands,
                     SmallVectorImpl<OpFoldResult> &results,
                     function_ref<LogicalResult()> own) const override {
    if (succeeded(own()))
      return success();
    if (Attribute value = isConstant ? op->getAttr("value") : Attribute()) {
      results.push_back(value);
      return success();
    }
    return isCommutative ? OpTrait::impl::foldCommutative(op, operands, results)
                         : failure();
  }

  LogicalResult verify(Operation *op) const override {
    const OpDefinition &own = definition;
    if (failed(
            verifyArity(op, own.operands, op->getNumOperands(), "operand")) ||
        failed(verifyArity(op, own.results, op->getNumResults(), "result")) ||
        failed(verifyArity(op, own.regions, op->getNumRegions(), "region")))
      return failure();
    for (const std::string &name : own.requiredAttributes)
      if (!op->hasAttr(name))
        return op->emitOpError("needs the attribute '") << name << "'";
    for (auto verifyTrait : traitVerifiers)
      if (failed(verifyTrait(op)))
        return failure();
    return runVerifier(own.verify, op);
  }

  LogicalResult verifyRegions(Operation *op) const override {
    return runVerifier(definition.verifyRegions, op);
  }

  const OpDefinition definition;
  const bool isCommutative, isConstant;

private:
  SmallVector<TypeID, 4> traits;
  SmallVector<LogicalResult (*)(Operation *), 2> traitVerifiers;
};

/// By the names of the ops. They are never freed, since contexts point to them.
using DefinedOps = std::map<std::string, const DefinedOp *>;

std::map<std::string, DefinedOps> &definedDialects() {
  static auto &dialects = *new std::map<std::string, DefinedOps>;
  return dialects;
}

struct AlwaysInline final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
  /// A body such as that of a reduction may hold any op that its function does.
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
};

/// Takes the first constant op that verifies with the value and the type.
struct FirstConstantThatFits final : ConstantMaterializer {
  FirstConstantThatFits(Dialect *dialect, std::vector<OperationName> candidates)
      : ConstantMaterializer(dialect), candidates(std::move(candidates)) {}

  Operation *materialize(OpBuilder &builder, Attribute value, Type type,
                         Location location) const override {
    if (auto typed = dyn_cast<TypedAttr>(value);
        typed && typed.getType() != type)
      return nullptr;
    for (OperationName name : candidates) {
      OperationState state(location, name);
      state.addAttribute("value", value);
      state.addTypes(type);
      Operation *constant = builder.create(state);
      if (verifierError(constant).empty())
        return constant;
      constant->erase();
    }
    return nullptr;
  }

  std::vector<OperationName> candidates;
};

struct ApplyDefinitions final : DialectExtensionBase {
  explicit ApplyDefinitions(StringRef dialect)
      : DialectExtensionBase(dialect) {}
  void apply(MLIRContext *, MutableArrayRef<Dialect *> loaded) const override {
    applyDefinitions(loaded.front());
  }
  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<ApplyDefinitions>(*this);
  }
};

} // namespace

std::vector<std::string> definableTraits() {
  std::vector<std::string> names;
  for (const DefinableTrait &trait : definable)
    names.push_back(trait.name.str());
  return names;
}

void defineOps(DialectRegistry &registry, std::string dialect,
               std::vector<OpDefinition> ops) {
  auto [found, isNew] = definedDialects().try_emplace(dialect);
  DefinedOps *defined = &found->second;
  MLIRContext scratch(MLIRContext::Threading::DISABLED);
  for (OpDefinition &op : ops)
    (*defined)[op.name] = new DefinedOp(op, &scratch);
  if (!isNew)
    return;
  if (!registry.getDialectAllocator(dialect))
    insertOpenDialect(registry, dialect, [defined] {
      auto names = llvm::make_first_range(*defined);
      return std::vector<std::string>(names.begin(), names.end());
    });
  static auto &ids = *new TypeIDAllocator;
  registry.addExtension(ids.allocate(),
                        std::make_unique<ApplyDefinitions>(found->first));
}

void applyDefinitions(Dialect *dialect) {
  auto found = definedDialects().find(dialect->getNamespace().str());
  if (found == definedDialects().end())
    return;
  MLIRContext *context = dialect->getContext();
  std::vector<OperationName> constants;
  bool hasAny = false;
  for (auto &[name, defined] : found->second) {
    // IRDL adds its ops only after the dialect has been loaded.
    auto op = RegisteredOperationName::lookup(name, context);
    if (!op || !installHooks(*op, defined))
      continue;
    hasAny = true;
    if (defined->has("NoMemoryEffect"))
      implOf(*op).getInterfaceMap().insertModels<NoEffects>();
    if (defined->has("AlwaysSpeculatable"))
      implOf(*op).getInterfaceMap().insertModels<Speculatable>();
    if (defined->isConstant)
      constants.push_back(*op);
    // MLIR would verify on other threads, which would wait for Python's lock.
    if (defined->definition.verify || defined->definition.verifyRegions)
      context->disableMultithreading();
  }
  if (!hasAny)
    return;
  if (context->getOrLoadDialect("arith"))
    constants.emplace_back("arith.constant", context);
  dialect->addInterface<FirstConstantThatFits>(std::move(constants));
  if (!dialect->getRegisteredInterface<DialectInlinerInterface>())
    dialect->addInterface<AlwaysInline>();
}

} // namespace shapetools
