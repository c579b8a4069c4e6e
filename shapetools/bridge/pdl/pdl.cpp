#include "pdl/pdl.h"

#include "pdl/instrumentation.h"
#include "rewriter/fast_path.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/ScopeExit.h"

namespace shapetools {
namespace {

/// The list copies a range, and the interpreter keeps the copy.
void push(PDLResultList &results, const PdlResult &result) {
  if (auto *types = std::get_if<Types>(&result))
    return results.push_back(TypeRange(*types));
  if (auto *values = std::get_if<Values>(&result))
    return results.push_back(ValueRange(*values));
  std::visit(llvm::makeVisitor([](const Types &) {}, [](const Values &) {},
                               [&](auto single) { results.push_back(single); }),
             result);
}

/// The interpreter counts the results of a rewrite even if it fails.
PdlResult nothingOf(PDLValue::Kind kind) {
  static const PdlResult nothings[] = {
      Attribute(), static_cast<Operation *>(nullptr), Type(), Types(), Value(),
      Values()};
  return nothings[static_cast<int>(kind)];
}

Types inferTypes(const NativeSite &site, ArrayRef<PDLValue> arguments) {
  MLIRContext *context = site.location.getContext();
  OperationState state(site.location, site.name);
  for (PDLValue operand : arguments.drop_back(site.attributeNames.size()))
    if (operand.isa<Value>())
      state.addOperands(operand.cast<Value>());
    else
      state.addOperands(operand.cast<ValueRange>());
  for (auto [name, value] :
       llvm::zip(site.attributeNames,
                 arguments.take_back(site.attributeNames.size())))
    if (value)
      state.addAttribute(cast<StringAttr>(name), value.cast<Attribute>());

  // Inference reads the attributes as the properties of an op.
  OwningOpRef<Operation *> trial = Operation::create(state);
  std::string error = errorFrom(context, [&] {
    return state.name.getInterface<InferTypeOpInterface>()->inferReturnTypes(
        context, state.location, state.operands,
        trial.get()->getRawDictionaryAttrs(),
        trial.get()->getPropertiesStorage(), {}, state.types);
  });
  if (!error.empty())
    throw UsageError("the result types of the new '", site.name, "' at ",
                     placeOf(site.location), " cannot be inferred from ",
                     listOf(ValueRange(state.operands)), ": ", error);
  return {state.types.begin(), state.types.end()};
}

} // namespace

/// Also the rewriter that the bytecode is given. It builds at once, and holds
/// replacements back. No exception may unwind through the bytecode.
class PdlPattern::Interpreter : RewriterBase::Listener, PatternRewriter {
public:
  Interpreter(const PdlSource &source, MLIRContext *context, bool converts)
      : PatternRewriter(context),
        prepared(preparePattern(source.text, context, converts)) {
    setListener(this);
    PDLPatternModule module(std::move(prepared.module));
    for (auto [number, site] : llvm::enumerate(prepared.sites)) {
      bool isConstraint = site.kind <= NativeSite::NegatedConstraint;
      size_t native =
          llvm::find(source.natives, std::pair(site.name, isConstraint)) -
          source.natives.begin();
      PDLRewriteFunction function = [this, &site = site,
                                     native](PatternRewriter &,
                                             PDLResultList &results,
                                             ArrayRef<PDLValue> arguments) {
        return call(site, native, arguments, results);
      };
      if (isConstraint)
        module.registerConstraintFunction(std::to_string(number),
                                          std::move(function));
      else
        module.registerRewriteFunction(std::to_string(number),
                                       std::move(function));
    }
    frozen = RewritePatternSet(std::move(module));
    applicator.emplace(frozen);
    applicator->applyDefaultCostModel();
  }

  Outcome run(Operation *op, const NativeCalls &nativeCalls,
              function_ref<CheckedRewriter &()> getEditor,
              PatternRewriter *driver) {
    if (root)
      throw UsageError("its own native applies it again");
    auto leave = llvm::scope_exit([&] { root = nullptr; });
    root = op;
    place = {op->getBlock(), op};
    calls = &nativeCalls;
    makeEditor = getEditor;
    startedEditor = nullptr;
    obstacle = nullptr;
    replacesRoot = false;
    built.clear();

    bool matched = succeeded(applicator->matchAndRewrite(op, *this));
    if (failure) {
      if (!built.empty())
        editor();
      std::rethrow_exception(std::exchange(failure, nullptr));
    }
    if (!matched)
      return NoMatch;
    if (startedEditor || !driver || !replacesRoot ||
        !prepared.matchesOnlyProducers ||
        !plain.isSound(op, built, replacement)) {
      editor();
      return Edited;
    }
    for (Operation *fresh : built)
      driver->getListener()->notifyOperationInserted(fresh, /*previous=*/{});
    driver->replaceOp(op, replacement);
    return Applied;
  }

  std::string reason() const {
    if (!obstacle)
      return "the IR does not have the form that it matches";
    return concat("the constraint '", obstacle->name, "' at ",
                  placeOf(obstacle->location),
                  obstacle->kind == NativeSite::Constraint ? " does not hold"
                                                           : " holds",
                  givenReason.empty() ? "" : ": ", givenReason);
  }

private:
  /// Starts it, with the work so far.
  CheckedRewriter &editor() {
    if (!startedEditor) {
      startedEditor = &makeEditor();
      for (Operation *op : std::exchange(built, {}))
        startedEditor->adopt(op);
      if (std::exchange(replacesRoot, false) && !failure)
        startedEditor->replace(root,
                               Values(replacement.begin(), replacement.end()));
    }
    return *startedEditor;
  }

  template <typename Body> bool guarded(Body body) {
    try {
      return !failure && body();
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  }

  bool canRecoverFromRewriteFailure() const override { return true; }

  void notifyOperationInserted(Operation *op, InsertPoint) override {
    if (startedEditor)
      guarded([&] { return startedEditor->adopt(op), true; });
    else
      built.push_back(op);
  }

  void replaceOp(Operation *op, ValueRange values) override {
    if (op != root || startedEditor || replacesRoot) {
      guarded([&] {
        return editor().replace(op, Values(values.begin(), values.end())), true;
      });
      return;
    }
    replacesRoot = true;
    replacement.assign(values.begin(), values.end());
  }
  using PatternRewriter::replaceOp;

  void eraseOp(Operation *op) override {
    guarded([&] { return editor().erase(op), true; });
  }

  LogicalResult call(const NativeSite &site, size_t native,
                     ArrayRef<PDLValue> arguments, PDLResultList &list) {
    SmallVector<PdlResult, 2> results;
    bool isConstraint = site.kind <= NativeSite::NegatedConstraint;
    bool holds = guarded([&] {
      if (isConstraint)
        return constrain(site, native, arguments, results);
      return rewrite(site, native, arguments, results), true;
    });
    if (holds)
      llvm::for_each(results,
                     [&](const PdlResult &result) { push(list, result); });
    else if (!isConstraint)
      llvm::for_each(site.results,
                     [&](PDLValue::Kind kind) { push(list, nothingOf(kind)); });
    // An error in a negated constraint must not make the pattern match.
    return success(holds ||
                   (failure && site.kind == NativeSite::NegatedConstraint));
  }

  bool constrain(const NativeSite &site, size_t native,
                 ArrayRef<PDLValue> arguments, NativeCalls::Results &results) {
    // The matcher may ask before it has found that an argument is missing.
    if (llvm::any_of(arguments, [](PDLValue argument) { return !argument; }))
      return false;
    givenReason.clear();
    bool holds =
        calls->constraint(native, root, arguments, results, givenReason);
    obstacle = holds == (site.kind == NativeSite::Constraint) ? nullptr : &site;
    return holds;
  }

  void rewrite(const NativeSite &site, size_t native,
               ArrayRef<PDLValue> arguments, NativeCalls::Results &results) {
    if (site.kind != NativeSite::Infer &&
        llvm::any_of(arguments, [](PDLValue argument) { return !argument; }))
      throw UsageError("the result at ", placeOf(site.location),
                       " does not exist");
    if (site.kind == NativeSite::Infer) {
      results.push_back(inferTypes(site, arguments));
    } else if (site.kind == NativeSite::TypesOfReplaced) {
      results.push_back(editor().adaptedTypes(
          arguments[0].cast<Operation *>()->getResultTypes()));
    } else if (site.kind == NativeSite::Own) {
      results.push_back(own(site, arguments[0]));
    } else if (site.kind == NativeSite::Rewrite) {
      calls->rewrite(native, editor(), place, arguments, results);
      place.block = place.anchor ? place.anchor->getBlock() : place.block;
      setInsertionPoint(place.block, positionOf(place.block, place.anchor));
    }
  }

  PdlResult own(const NativeSite &site, PDLValue matched) {
    if (auto types = matched.dyn_cast<TypeRange>())
      return Types(types->begin(), types->end());
    if (auto values = matched.dyn_cast<ValueRange>())
      return editor().adapted(*values);
    Value value = matched.cast<Value>();
    Values values = editor().adapted(value);
    if (values.size() != 1)
      throw UsageError("the ", value.getType(), " matched at ",
                       placeOf(site.location), " has become ", values.size(),
                       " values ", listOf(ValueRange(values)),
                       "; a 1:N conversion takes a range");
    return values.front();
  }

  PreparedPattern prepared;
  FrozenRewritePatternSet frozen;
  std::optional<PatternApplicator> applicator;
  FastPath plain;

  // The run under way.
  Operation *root = nullptr;
  BuildPlace place;
  const NativeCalls *calls;
  function_ref<CheckedRewriter &()> makeEditor;
  CheckedRewriter *startedEditor;
  std::exception_ptr failure;
  /// The constraint that stopped the match.
  const NativeSite *obstacle = nullptr;
  std::string givenReason;
  // The work that no editor has yet.
  SmallVector<Operation *> built;
  bool replacesRoot;
  SmallVector<Value> replacement;
};

PdlPattern::PdlPattern(PdlSource source, bool converts)
    : source(std::move(source)), converts(converts) {}

PdlPattern::~PdlPattern() = default;

PdlPattern::Outcome PdlPattern::run(Operation *op, const NativeCalls &calls,
                                    function_ref<CheckedRewriter &()> editor,
                                    PatternRewriter *driver) {
  if (!interpreter)
    interpreter =
        std::make_unique<Interpreter>(source, op->getContext(), converts);
  return interpreter->run(op, calls, editor, driver);
}

std::string PdlPattern::reason() const { return interpreter->reason(); }

} // namespace shapetools
