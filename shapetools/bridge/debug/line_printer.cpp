#include "debug/line_printer.h"

#include "support/queries.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

namespace shapetools {

Operation *namingScopeOf(Operation *op) {
  while (op->getParentOp() && !isIsolated(op))
    op = op->getParentOp();
  return op;
}

static std::string printRenamed(Operation *op, AsmState &state,
                                const llvm::StringMap<std::string> &renaming) {
  auto isInName = [](char c) {
    return llvm::isAlnum(c) || StringRef("$._-").contains(c);
  };
  std::string text, line;
  llvm::raw_string_ostream stream(text);
  op->print(stream, state);
  for (StringRef rest = StringRef(text).trim(); !rest.empty();) {
    bool isName = rest.front() == '%' || rest.front() == '^';
    StringRef token = rest.take_front(isName ? rest.find_if_not(isInName, 1)
                                             : rest.find_first_of("%^"));
    auto found = renaming.find(token);
    line += found == renaming.end() ? token.str() : found->second;
    rest = rest.drop_front(token.size());
  }
  return line;
}

std::string LinePrinter::nameOf(Value value, StringRef proposed, Taken &taken,
                                bool first) {
  if (auto found = names.find(value); found != names.end())
    return found->second;
  // The results of %0:2 share one name.
  auto [base, index] = proposed.split('#');
  if (unsigned offset; !index.getAsInteger(10, offset) && offset) {
    auto result = cast<OpResult>(value);
    Value leader =
        result.getOwner()->getResult(result.getResultNumber() - offset);
    std::string name = nameOf(leader, concat(base, "#0"), taken, first);
    return names[value] = concat(StringRef(name).split('#').first, "#", index);
  }
  std::string name = base.str();
  while (!taken.try_emplace(name).second && !first)
    name = concat(base, "_", ++taken[base]);
  return names[value] = index.empty() ? name : name + "#0";
}

/// `shown` is the value itself, or what stands for it in a copy.
void LinePrinter::rename(Value value, Value shown, AsmState &state,
                         Taken &taken, bool first, Renaming &renaming) {
  std::string current;
  llvm::raw_string_ostream stream(current);
  shown.printAsOperand(stream, state);
  std::string name = nameOf(value, current, taken, first);
  auto [base, index] = StringRef(current).split('#');
  renaming[base] =
      index.empty() ? StringRef(name) : StringRef(name).split('#').first;
}

static SmallVector<Value> valuesShownBy(Operation *op) {
  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  return values;
}

std::string LinePrinter::print(Operation *op, AsmState &state, bool first) {
  Taken &taken = takenNames[namingScopeOf(op)];
  Renaming renaming;
  for (Value value : valuesShownBy(op))
    if (value)
      rename(value, value, state, taken, first, renaming);
  if (first)
    for (Region &region : op->getRegions())
      for (Block &block : region)
        blockNumbers[&block] = blockCounts[&region]++;
  return printRenamed(op, state, renaming);
}

// Upstream numbers all of a function to print one op of it. So a copy of the op
// is printed, in a module that has an argument for each operand.
std::string LinePrinter::printAlone(Operation *op,
                                    const OpPrintingFlags &flags) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(op->getLoc());
  Block *body = module->getBody();
  IRMapping mapping;
  Renaming renaming;
  for (Value operand : op->getOperands())
    if (operand && !mapping.contains(operand))
      mapping.map(operand, body->addArgument(operand.getType(), op->getLoc()));
  for (auto [position, block] : llvm::enumerate(op->getSuccessors())) {
    mapping.map(block, &module->getBodyRegion().emplaceBlock());
    auto [number, isNew] = blockNumbers.try_emplace(block);
    if (isNew)
      number->second = blockCounts[op->getParentRegion()]++;
    renaming[concat("^bb", position + 1)] = concat("^bb", number->second);
  }
  Operation *copy = op->clone(mapping);
  body->push_back(copy);

  AsmState state(*module, flags);
  Taken &taken = takenNames[namingScopeOf(op)];
  for (auto [value, shown] : llvm::zip(valuesShownBy(op), valuesShownBy(copy)))
    if (value)
      rename(value, shown, state, taken, /*first=*/false, renaming);
  return printRenamed(copy, state, renaming);
}

void LinePrinter::forget(Operation *op) {
  for (Value result : op->getResults())
    names.erase(result);
}

} // namespace shapetools
