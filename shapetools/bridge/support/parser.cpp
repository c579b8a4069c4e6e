#include "support/parser.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

namespace shapetools {

std::unique_ptr<llvm::MemoryBuffer> bufferOf(StringRef content,
                                             StringRef name) {
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      content.size(), name, llvm::Align(4096));
  llvm::copy(content, buffer->getBufferStart());
  return buffer;
}

Operation *parseModule(MLIRContext *context, StringRef content,
                       StringRef name) {
  llvm::SourceMgr sources;
  // Bytecode must be aligned. Text can be large, and is read where it is.
  bool isText = !isBytecode(llvm::MemoryBufferRef(content, name));
  sources.AddNewSourceBuffer(
      isText ? llvm::MemoryBuffer::getMemBuffer(content, name)
             : bufferOf(content, name),
      SMLoc());
  std::string errors;
  llvm::raw_string_ostream stream(errors);
  SourceMgrDiagnosticHandler handler(sources, context, stream);
  auto module = parseSourceFile<ModuleOp>(sources, ParserConfig(context));
  if (!module)
    throw UsageError(StringRef(errors).rtrim());
  return module.release();
}

// The parser recurses at brackets and at unary minus, and later walks recurse
// through aliases, which thus count as deep as what they stand for.
std::optional<size_t> findDeepNesting(StringRef text, size_t limit) {
  std::string open;
  llvm::StringMap<size_t> aliasDepths;
  size_t *defining = nullptr, minuses = 0;
  auto isInName = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.';
  };
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    size_t extra = 0;
    if (llvm::isSpace(c))
      continue;
    minuses = c == '-' ? minuses + 1 : 0;
    if (c == '"') {
      // The weights of a model are long strings, which `find` skips quickly.
      StringRef plain = text.substr(at + 1);
      for (char stop : {'"', '\n', '\\'})
        plain = plain.substr(0, plain.find(stop));
      at += plain.size();
      while (++at < text.size() && text[at] != '"' && text[at] != '\n')
        at += text[at] == '\\';
    } else if (c == '/' && text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      open.push_back(c);
    } else if (c == '>') {
      if (!open.empty() && open.back() == '<' && text[at - 1] != '-')
        open.pop_back();
    } else if (c == ')' || c == ']' || c == '}') {
      // Any '<' that is still open was a comparison.
      open.resize(open.find_last_not_of('<') + 1);
      if (!open.empty())
        open.pop_back();
    } else if (c == '!' || c == '#') {
      StringRef name = text.slice(at, text.find_if_not(isInName, at + 1));
      StringRef rest = text.substr(at + name.size()).ltrim();
      if (open.empty() && rest.starts_with("="))
        *(defining = &aliasDepths[name]) = 0;
      else
        extra = aliasDepths.lookup(name);
      at += name.size() - 1;
    } else if (open.empty() && at > 0 && text[at - 1] == '\n') {
      defining = nullptr;
    }
    size_t depth = open.size() + minuses + extra;
    if (depth > limit)
      return at;
    if (defining)
      *defining = std::max(*defining, depth);
  }
  return std::nullopt;
}

namespace {

/// Counts as brackets would in the text, and recurses no further than it must.
class Nesting {
public:
  bool exceeds(Operation *op, int64_t room) {
    auto isDeep = [&](auto element) { return depthOf(element, room) > room; };
    if (room < 0 || isDeep(Attribute(op->getLoc())) ||
        llvm::any_of(op->getResultTypes(), isDeep))
      return true;
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (isDeep(attribute.getValue()))
        return true;
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        for (BlockArgument argument : block.getArguments())
          if (isDeep(argument.getType()) ||
              isDeep(Attribute(argument.getLoc())))
            return true;
        for (Operation &nested : block)
          if (exceeds(&nested, room - 1))
            return true;
      }
    return false;
  }

private:
  static bool hasBrackets(Type) { return true; }
  static bool hasBrackets(Attribute attribute) {
    return !isa<IntegerAttr, FloatAttr, StringAttr, TypeAttr, FileLineColRange>(
        attribute);
  }

  template <typename Element> int64_t depthOf(Element element, int64_t room) {
    if (room < 0)
      return 1;
    // A recursive type meets itself here.
    auto [found, isNew] = depths.try_emplace(element.getAsOpaquePointer(), 0);
    if (!isNew)
      return found->second;
    int64_t own = hasBrackets(element), depth = 0;
    auto visit = [&](auto part) {
      depth = std::max(depth, own + depthOf(part, room - own));
    };
    element.walkImmediateSubElements(visit, visit);
    return depths[element.getAsOpaquePointer()] = depth;
  }

  DenseMap<const void *, int64_t> depths;
};

} // namespace

bool bytecodeNestsDeeper(MLIRContext *context, StringRef content,
                         size_t limit) {
  auto buffer = bufferOf(content, "");
  auto *block = new Block;
  ParserConfig config(context, /*verifyAfterParse=*/false);
  if (failed(readBytecodeFile(*buffer, block, config)))
    return false; // The real reading says why.
  Nesting nesting;
  // The text need not spell out the module.
  return llvm::any_of(*block, [&](Operation &op) {
    return nesting.exceeds(&op, limit + isa<ModuleOp>(op));
  });
}

void printUnhandledDiagnostics(MLIRContext *context) {
  context->getDiagEngine().registerHandler([](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
      return failure();
    bool isWarning = diagnostic.getSeverity() == DiagnosticSeverity::Warning;
    llvm::errs() << placeOf(diagnostic.getLocation())
                 << (isWarning ? ": warning: " : ": remark: ") << diagnostic
                 << "\n";
    return success();
  });
}

} // namespace shapetools
