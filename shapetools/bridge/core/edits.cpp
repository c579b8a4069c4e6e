// The rewriter's methods: upstream's own, behind checks of their preconditions.
#include "transaction.h"

#include "queries.h"

#include "mlir/IR/SymbolTable.h"

namespace shapetools {

static Block::iterator positionOf(Block *block, Operation *anchor) {
  return anchor ? anchor->getIterator() : block->end();
}

static Region::iterator positionOf(Region *region, Block *before) {
  return before ? before->getIterator() : region->end();
}

static void requireInRegion(Block *before, Region *region) {
  if (before && before->getParent() != region)
    throw Mistake("`before` is a block of another region");
}

/// Takes back new and retyped arguments. An erased one is gone for good.
static std::function<void()> argumentRestorer(Block *block) {
  auto before = llvm::to_vector(block->getArguments());
  auto types = llvm::to_vector(block->getArgumentTypes());
  return [=] {
    if (!llvm::equal(before, block->getArguments().take_front(before.size())))
      return;
    for (auto [argument, type] : llvm::zip(block->getArguments(), types))
      argument.setType(type);
    block->eraseArguments([&](BlockArgument argument) {
      return !llvm::is_contained(before, argument) && argument.use_empty();
    });
  };
}

/// An upstream rewriter that reports to the transaction instead of the driver.
class Transaction::Recorder : RewriterBase::Listener, public IRRewriter {
public:
  explicit Recorder(Transaction &owner)
      : IRRewriter(owner.root->getContext(), this), owner(owner) {
    owner.built.collect();
  }
  ~Recorder() override { owner.built.rebase(); }

private:
  void startOpModification(Operation *op) override { owner.modify(op); }

  void notifyOperationInserted(Operation *op, InsertPoint from) override {
    Block *block = from.getBlock();
    Operation *next =
        from.getPoint() == block->end() ? nullptr : &*from.getPoint();
    owner.undoMoves.push_back(
        [=] { op->moveBefore(block, positionOf(block, next)); });
    owner.changedExisting |= !owner.built.ops.contains(op) &&
                             !owner.built.covers(block->getParentOp());
    owner.moved.insert(op);
    if (op->getNextNode() == owner.root && block->getParentOp() == owner.root)
      owner.hoisted.try_emplace(op, owner.hoisted.size());
    if (!next)
      owner.reshaped.insert(block->getParentOp());
  }

  void notifyBlockInserted(Block *block, Region *from,
                           Region::iterator position) override {
    owner.reshaped.insert(block->getParentOp());
    if (!from) {
      owner.newBlocks.insert(block);
      return;
    }
    Block *next = position == from->end() ? nullptr : &*position;
    owner.undoMoves.push_back(
        [=] { block->moveBefore(from, positionOf(from, next)); });
    owner.changedExisting |= !owner.built.covers(from->getParentOp());
    owner.movedBlocks.insert(block);
    owner.reshaped.insert(from->getParentOp());
  }

  Transaction &owner;
};

void Transaction::requireInScope(Operation *op) const {
  if (!op->getBlock() && op != setting.scope && op != topLevelOf(root))
    throw Mistake(describe(op), " is not in any block; build it without "
                                "ip=False");
  if (topLevelOf(op) != topLevelOf(root))
    throw Mistake(describe(op), " is not part of the IR being rewritten");
}

void Transaction::requireLive(Block *block) const {
  requireInScope(block->getParentOp());
  if (erasedBlocks.contains(block))
    throw Mistake("a block of ", describe(block->getParentOp()),
                  " has already been erased or inlined");
}

void Transaction::requireLive(Value value) const {
  Operation *producer = value.getDefiningOp();
  requireInScope(producer ? producer : value.getParentBlock()->getParentOp());
}

void Transaction::requireRemovable(Operation *op) {
  requireInScope(op);
  built.collect();
  if (built.covers(op))
    return;
  if (!setting.scope->isProperAncestor(op))
    throw Mistake(describe(op), " is not inside the '",
                  setting.scope->getName(), "' that the driver runs on");
  if (!setting.walking || root->isAncestor(op))
    return;
  Operation *sibling = op->getBlock()->findAncestorOpInBlock(*root);
  if (!sibling || sibling == op || !comesBefore(op, sibling))
    throw Mistake("a single walk can only remove the matched op, what is "
                  "inside it and what comes before it, not ",
                  describe(op));
}

void Transaction::requireReshapable(Operation *owner) {
  requireInScope(owner);
  built.collect();
  if (built.covers(owner))
    return;
  Operation *limit = setting.walking ? root : setting.scope;
  if (!limit->isAncestor(owner))
    throw Mistake(setting.walking ? "a single walk" : "this driver",
                  " can only change blocks inside ", describe(limit));
}

void Transaction::decline(std::string reason) { declined = std::move(reason); }

void Transaction::erase(Operation *op) {
  if (op != root)
    requireRemovable(op);
  if (!erased.insert(op))
    throw Mistake(describe(op), " is replaced or erased twice");
}

void Transaction::replace(Operation *op, Values values) {
  if (values.size() != op->getNumResults())
    throw Mistake("the replacement has ", values.size(), " value(s), but '",
                  op->getName(), "' has ", op->getNumResults(), " result(s)");
  for (auto [value, result] : llvm::zip(values, op->getResults())) {
    if (value.getDefiningOp() == op)
      throw Mistake("'", op->getName(),
                    "' is replaced with itself; after an "
                    "edit inside rewriter.modify, return None");
    if (value.getType() != result.getType())
      throw Mistake(typeMismatch("replacement", value.getType(), result));
    requireLive(value);
  }
  erase(op);
  replaced[op] = std::move(values);
}

void Transaction::eraseBlock(Block *block) {
  requireLive(block);
  requireReshapable(block->getParentOp());
  erasedBlocks.insert(block);
  reshaped.insert(block->getParentOp());
}

Operation *Transaction::erasedTerminator(Block *block) {
  Operation *last = block->empty() ? nullptr : &block->back();
  return last && erased.contains(last) && isTerminator(last) ? last : nullptr;
}

void Transaction::modify(Operation *op) {
  requireInScope(op);
  auto &copy = modified[op];
  if (copy)
    return;
  copy = std::make_unique<OpCopy>(op);
  for (Region &region : op->getRegions())
    if (!region.empty())
      undoArguments.emplace_back(&region.front(),
                                 argumentRestorer(&region.front()));
}

void Transaction::setOperands(Operation *op, Values values) {
  for (Value value : values)
    requireLive(value);
  // Ops that never have operands have no room for any.
  if (!values.empty() && hasTrait(op->getName(), "ZeroOperands"))
    throw Mistake("'", op->getName(), "' takes no operands");
  modify(op);
  op->setOperands(values);
}

void Transaction::replaceUses(Value from, Value to,
                              std::vector<bool> selected) {
  requireLive(from);
  requireLive(to);
  // The type may just have been changed in place, with `to` casting it back.
  Operation *owner = from.getDefiningOp();
  if (from.getType() != to.getType() &&
      !modified.count(owner ? owner : from.getParentBlock()->getParentOp()))
    throw Mistake("uses of a value of type ", from.getType(),
                  " are given one of type ", to.getType());
  if (from == to)
    throw Mistake("the uses of a value are replaced with the value itself");
  if (selected.size() != from.getNumUses())
    throw Mistake("the `where` function of replace_uses changed the uses");
  size_t position = 0;
  Recorder(*this).replaceUsesWithIf(
      from, to, [&](OpOperand &) -> bool { return selected[position++]; });
}

void Transaction::watch(Block *block, Operation *anchor) {
  requireLive(block);
  built.watch(block, anchor);
}

Operation *Transaction::clone(Operation *op, std::optional<Values> operands,
                              std::optional<Types> types, Block *block,
                              Operation *anchor) {
  requireLive(block);
  if (op->getContext() != root->getContext())
    throw Mistake(describe(op), " belongs to another context");
  if (types && types->size() != op->getNumResults())
    throw Mistake("the clone is given ", types->size(), " type(s), but '",
                  op->getName(), "' has ", op->getNumResults(), " result(s)");
  Operation *copy = op->clone();
  block->getOperations().insert(positionOf(block, anchor), copy);
  built.collect();
  built.add(copy);
  if (types)
    for (auto [result, type] : llvm::zip(copy->getResults(), *types))
      result.setType(type);
  if (operands)
    setOperands(copy, *operands);
  return copy;
}

Values Transaction::foldNew(Operation *op) {
  requireInScope(op);
  built.collect();
  if (!built.covers(op) || !op->use_empty())
    throw Mistake("create_or_fold needs a builder that makes a new op");
  checkVerifies(op, "the new");
  Fold fold = setting.fold(op);
  if (fold.kind == Fold::InPlace)
    fold = setting.fold(op);
  if (fold.kind != Fold::Replace)
    return {op->result_begin(), op->result_end()};
  built.collect();
  for (Operation *constant : fold.constants)
    built.add(constant);
  erased.insert(op);
  return {fold.values.begin(), fold.values.end()};
}

void Transaction::moveOp(Operation *op, Block *block, Operation *anchor) {
  requireRemovable(op);
  requireLive(block);
  if (op->isAncestor(block->getParentOp()))
    throw Mistake(describe(op), " cannot be moved into itself");
  if (op != anchor)
    Recorder(*this).moveOpBefore(op, block, positionOf(block, anchor));
}

Block *Transaction::createBlock(Region *region, Block *before, Types types) {
  requireReshapable(region->getParentOp());
  requireInRegion(before, region);
  SmallVector<Location> locations(types.size(), root->getLoc());
  Block *block = Recorder(*this).createBlock(region, positionOf(region, before),
                                             types, locations);
  built.watch(block, nullptr);
  return block;
}

Block *Transaction::splitBlock(Operation *op) {
  requireInScope(op);
  if (!op->getBlock())
    throw Mistake(describe(op), " is not in a block");
  requireReshapable(op->getParentOp());
  Block *head = op->getBlock();
  Block *tail = Recorder(*this).splitBlock(head, op->getIterator());
  built.watch(head, nullptr);
  return tail;
}

void Transaction::moveBlock(Block *block, Region *region, Block *before) {
  requireLive(block);
  requireReshapable(block->getParentOp());
  requireReshapable(region->getParentOp());
  requireInRegion(before, region);
  if (block->findAncestorOpInBlock(*region->getParentOp()))
    throw Mistake("a block cannot be moved into itself");
  if (block != before)
    Recorder(*this).moveBlockBefore(block, region, positionOf(region, before));
}

// Not inlineBlockBefore, which destroys `source` while Python still holds it.
void Transaction::inlineBlock(Block *source, Block *block, Operation *anchor,
                              Values arguments) {
  requireLive(source);
  requireLive(block);
  requireReshapable(source->getParentOp());
  if (source == block || source->findAncestorOpInBlock(*block->getParentOp()))
    throw Mistake("a block cannot be inlined into itself");
  if (!llvm::equal(source->getArgumentTypes(),
                   ValueRange(arguments).getTypes())) {
    std::string wanted, given;
    llvm::raw_string_ostream wantedStream(wanted), givenStream(given);
    llvm::interleaveComma(source->getArgumentTypes(), wantedStream);
    llvm::interleaveComma(ValueRange(arguments).getTypes(), givenStream);
    throw Mistake("the block takes (", wanted, "), but is given (", given, ")");
  }
  for (Value argument : arguments)
    requireLive(argument);
  Recorder recorder(*this);
  recorder.replaceAllUsesWith(source->getArguments(), arguments);
  while (!source->empty())
    recorder.moveOpBefore(&source->front(), block, positionOf(block, anchor));
  erasedBlocks.insert(source);
  reshaped.insert(source->getParentOp());
}

std::string Transaction::addSymbol(Operation *op) {
  requireInScope(op);
  built.collect();
  auto name = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  if (!name || !built.ops.contains(op))
    throw Mistake("add_symbol needs a newly built op with a name, which ",
                  describe(op), " is not");
  Operation *table = SymbolTable::getNearestSymbolTable(root->getParentOp());
  if (!table)
    throw Mistake("no op around ", describe(root), " is a symbol table");

  Block *body = &table->getRegion(0).front();
  llvm::StringSet<> taken;
  for (Operation &other : *body)
    if (auto used =
            other.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
        used && &other != op)
      taken.insert(used.getValue());
  std::string unique = name.str();
  for (int suffix = 0; taken.contains(unique); ++suffix)
    unique = concat(name.getValue(), "_", suffix);
  SymbolTable::setSymbolName(op, unique);
  moveOp(op, body, body->findAncestorOpInBlock(*root));
  addedSymbol = true;
  return unique;
}

} // namespace shapetools
