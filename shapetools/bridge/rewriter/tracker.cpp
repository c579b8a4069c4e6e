#include "rewriter/tracker.h"

#include "support/queries.h"

#include "mlir/IR/SymbolTable.h"

namespace shapetools {

Tracker::Tracker(Operation *scope, std::vector<std::string> names)
    : scope(scope) {
  for (StringRef name : names)
    watched.emplace_back(name, scope->getContext());
}

int64_t Tracker::numberOf(void *address) {
  auto [found, isNew] = numbers.try_emplace(address, addresses.size());
  if (isNew)
    addresses.push_back(address);
  return found->second;
}

/// The address may last have been that of an argument.
int64_t Tracker::numberOfNonArgument(void *address) {
  if (owners.contains(numberOf(address)))
    forget(address);
  return numberOf(address);
}

int64_t Tracker::number(Value value) {
  void *address = value.getAsOpaquePointer();
  if (isa<OpResult>(value))
    return numberOfNonArgument(address);
  Operation *owner = value.getParentBlock()->getParentOp();
  int64_t ownerNumber = number(owner);
  auto known = numbers.find(address);
  if (known != numbers.end() &&
      owners.lookup_or(known->second, -1) != ownerNumber)
    forget(address);
  int64_t result = numberOf(address);
  if (owners.try_emplace(result, ownerNumber).second) {
    argumentsOf[owner].push_back(result);
    positions[result] = cast<BlockArgument>(value).getArgNumber();
  }
  return result;
}

static bool hasArgument(Operation *op, Value value, unsigned position) {
  return llvm::any_of(op->getRegions(), [&](Region &region) {
    return llvm::any_of(region, [&](Block &block) {
      return (position < block.getNumArguments() &&
              block.getArgument(position) == value) ||
             llvm::is_contained(block.getArguments(), value);
    });
  });
}

Value Tracker::value(int64_t number) {
  Value value = Value::getFromOpaquePointer(addresses.at(number));
  auto owner = owners.find(number);
  if (!value || owner == owners.end() ||
      hasArgument(op(owner->second), value, positions[number]))
    return value;
  forget(addresses[number]);
  return {};
}

Operation *Tracker::op(int64_t number) const {
  return static_cast<Operation *>(addresses.at(number));
}

std::vector<int64_t> Tracker::watchedIn(Operation *parent) {
  std::vector<int64_t> found;
  parent->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::is_contained(watched, op->getName()))
      found.push_back(number(op));
    return op != parent && op->getNumRegions() && isIsolated(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  return found;
}

std::optional<std::vector<int64_t>> Tracker::usersOf(Operation *symbol) {
  if (!scope->isProperAncestor(symbol))
    return std::nullopt;
  if (!symbolUsers) {
    symbolUsers.emplace();
    scope->walk([&](Operation *op) { noteSymbolUses(op); });
  }
  Users &users = (*symbolUsers)[SymbolTable::getSymbolName(symbol)];
  if (!llvm::is_contained(users.askedFor, number(symbol)))
    users.askedFor.push_back(number(symbol));
  users.ops.remove_if([&](int64_t user) { return !op(user); });
  return std::vector(users.ops.begin(), users.ops.end());
}

static StringAttr symbolNameOf(Operation *op) {
  return op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
}

Operation *Tracker::lookUp(Operation *from, StringRef name) {
  Operation *table = SymbolTable::getNearestSymbolTable(from);
  if (!table)
    return nullptr;
  auto key = StringAttr::get(from->getContext(), name);
  // Nobody tells of what is erased outside the scope.
  if (scope->isAncestor(table)) {
    auto [symbols, isNew] = symbolTables.try_emplace(number(table));
    if (isNew)
      for (Operation &symbol : table->getRegion(0).getOps())
        if (StringAttr own = symbolNameOf(&symbol))
          symbols->second.try_emplace(own, number(&symbol));
    auto known = symbols->second.find(key);
    Operation *symbol =
        known == symbols->second.end() ? nullptr : op(known->second);
    if (symbol && symbol->getParentOp() == table && symbolNameOf(symbol) == key)
      return symbol;
  }
  return SymbolTable::lookupSymbolIn(table, key);
}

void Tracker::noteSymbolUses(Operation *op) {
  if (!symbolUsers)
    return;
  op->getAttrDictionary().walk([&](SymbolRefAttr reference) {
    Users &users = (*symbolUsers)[reference.getLeafReference()];
    if (users.ops.insert(number(op)))
      llvm::append_range(news.changed, users.askedFor);
  });
}

void Tracker::noteChange(void *address) {
  if (auto found = numbers.find(address); found != numbers.end())
    news.changed.push_back(found->second);
}

void Tracker::forget(void *address) {
  if (auto found = numbers.find(address); found != numbers.end()) {
    news.erased.push_back(found->second);
    addresses[found->second] = nullptr;
    numbers.erase(found);
  }
}

void Tracker::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) {
  if (llvm::is_contained(watched, op->getName()))
    news.inserted.push_back(number(op));
  notifyOperationModified(op);
}

void Tracker::notifyOperationModified(Operation *op) {
  noteSymbolUses(op);
  noteChange(op);
  for (Value result : op->getResults())
    noteChange(result.getAsOpaquePointer());
  if (auto found = argumentsOf.find(op); found != argumentsOf.end())
    llvm::append_range(news.changed, found->second);
}

void Tracker::notifyOperationErased(Operation *op) {
  forget(op);
  for (Value result : op->getResults())
    forget(result.getAsOpaquePointer());
  for (int64_t argument : argumentsOf.lookup(op))
    forget(addresses[argument]);
  argumentsOf.erase(op);
}

} // namespace shapetools
