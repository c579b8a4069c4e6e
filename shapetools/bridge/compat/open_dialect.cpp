#include "compat/open_dialect.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/OpImplementation.h"

#include <mutex>

namespace shapetools {
namespace {

/// The same for a name in every context. The name lives for ever too.
std::pair<StringRef, TypeID> identityOf(StringRef name) {
  static std::mutex mutex;
  static auto &allocator = *new TypeIDAllocator;
  static auto &known = *new llvm::StringMap<TypeID>;
  std::lock_guard lock(mutex);
  auto [found, isNew] = known.try_emplace(name);
  if (isNew)
    found->second = allocator.allocate();
  return {found->getKey(), found->second};
}

/// Whatever stood between `<` and `>`, which is null or mostly a dictionary.
Attribute &propertiesIn(OpaqueProperties storage) {
  return *storage.as<Attribute *>();
}

DictionaryAttr inherentAttributesOf(Operation *op) {
  return dyn_cast_if_present<DictionaryAttr>(
      propertiesIn(op->getPropertiesStorage()));
}

struct PropertiesInBytecode
    : BytecodeOpInterface::FallbackModel<PropertiesInBytecode> {
  static LogicalResult readProperties(DialectBytecodeReader &reader,
                                      OperationState &state) {
    return reader.readOptionalAttribute(state.propertiesAttr);
  }
  void writeProperties(Operation *op, DialectBytecodeWriter &writer) const {
    writer.writeOptionalAttribute(propertiesIn(op->getPropertiesStorage()));
  }
};

struct GenericOp final : OperationName::Impl {
  using EmitError = function_ref<InFlightDiagnostic()>;

  GenericOp(StringRef name, Dialect *dialect)
      : Impl(StringAttr::get(dialect->getContext(), name), dialect,
             identityOf(name).second, {}) {
    interfaceMap.insertModels<PropertiesInBytecode>();
  }

  LogicalResult foldHook(Operation *, ArrayRef<Attribute>,
                         SmallVectorImpl<OpFoldResult> &) override {
    return failure();
  }
  void getCanonicalizationPatterns(RewritePatternSet &,
                                   MLIRContext *) override {}
  bool hasTrait(TypeID) override { return false; }
  LogicalResult verifyInvariants(Operation *) override { return success(); }
  LogicalResult verifyRegionInvariants(Operation *) override {
    return success();
  }

  OperationName::ParseAssemblyFn getParseAssemblyFn() override {
    return [](OpAsmParser &parser, OperationState &op) -> ParseResult {
      return parser.emitError(parser.getNameLoc())
             << "is defined in Python, and so has only the generic form: \""
             << op.name << "\"(...) : (...) -> (...)";
    };
  }
  void printAssembly(Operation *op, OpAsmPrinter &printer, StringRef) override {
    printer.printGenericOp(op);
  }

  std::optional<Attribute> getInherentAttr(Operation *op,
                                           StringRef name) override {
    DictionaryAttr all = inherentAttributesOf(op);
    if (Attribute found = all ? all.get(name) : Attribute())
      return found;
    return std::nullopt;
  }
  void setInherentAttr(Operation *op, StringAttr name,
                       Attribute value) override {
    NamedAttrList all(inherentAttributesOf(op));
    if (value)
      all.set(name, value);
    else
      all.erase(name);
    propertiesIn(op->getPropertiesStorage()) =
        all.empty() ? Attribute() : all.getDictionary(op->getContext());
  }
  void populateInherentAttrs(Operation *op, NamedAttrList &list) override {
    if (DictionaryAttr all = inherentAttributesOf(op))
      list.append(all.getValue());
  }
  void populateDefaultAttrs(const OperationName &, NamedAttrList &) override {}
  LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                    EmitError) override {
    return success();
  }

  int getOpPropertyByteSize() override { return sizeof(Attribute); }
  void initProperties(OperationName, OpaqueProperties storage,
                      OpaqueProperties initial) override {
    new (storage.as<Attribute *>())
        Attribute(initial ? propertiesIn(initial) : Attribute());
  }
  void deleteProperties(OpaqueProperties) override {}
  void populateDefaultProperties(OperationName, OpaqueProperties) override {}
  LogicalResult setPropertiesFromAttr(OperationName, OpaqueProperties storage,
                                      Attribute value, EmitError) override {
    propertiesIn(storage) = value;
    return success();
  }
  Attribute getPropertiesAsAttr(Operation *op) override {
    return propertiesIn(op->getPropertiesStorage());
  }
  void copyProperties(OpaqueProperties to, OpaqueProperties from) override {
    propertiesIn(to) = propertiesIn(from);
  }
  bool compareProperties(OpaqueProperties lhs, OpaqueProperties rhs) override {
    return propertiesIn(lhs) == propertiesIn(rhs);
  }
  llvm::hash_code hashProperties(OpaqueProperties storage) override {
    return hash_value(propertiesIn(storage));
  }
};

struct OpenDialect final : Dialect {
  OpenDialect(StringRef name, MLIRContext *context, TypeID id,
              ArrayRef<std::string> ops)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
    for (const std::string &op : ops)
      RegisteredOperationName::insert(std::make_unique<GenericOp>(op, this),
                                      {});
  }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }
};

} // namespace

void insertOpenDialect(DialectRegistry &registry, std::string dialect,
                       std::function<std::vector<std::string>()> opNames) {
  StringRef name = identityOf(dialect).first;
  TypeID id = identityOf(dialect).second;
  registry.insert(id, name, [=](MLIRContext *context) {
    return context->getOrLoadDialect(name, id, [&] {
      return std::make_unique<OpenDialect>(name, context, id, opNames());
    });
  });
}

} // namespace shapetools
