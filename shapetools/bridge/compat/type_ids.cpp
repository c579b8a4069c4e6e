#include "compat/type_ids.h"

#include "llvm/ADT/StringSet.h"

namespace shapetools {

TypeID typeIDOfClass(const std::string &name) {
  struct Resolver : detail::FallbackTypeIDResolver {
    using FallbackTypeIDResolver::registerImplicitTypeID;
  };
  // MLIR's registry keeps the reference.
  static auto &names = *new llvm::StringSet<>;
  return Resolver::registerImplicitTypeID(names.insert(name).first->getKey());
}

static TypeID traitAsGCCSpellsIt(const std::string &name) {
  return typeIDOfClass(name + "<mlir::TypeID::get<" + name + ">()::Empty>");
}

TypeID typeIDOfTrait(const std::string &name, MLIRContext *context) {
  // The compiler that built MLIR need not be the one that builds this file.
  static const bool builtByGCC =
      OperationName("builtin.module", context)
          .hasTrait(traitAsGCCSpellsIt("mlir::OpTrait::SymbolTable"));
  return builtByGCC ? traitAsGCCSpellsIt(name)
                    : typeIDOfClass(name + "<Empty>");
}

} // namespace shapetools
