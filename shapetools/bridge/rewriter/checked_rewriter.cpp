#include "rewriter/checked_rewriter.h"

#include "support/queries.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringSet.h"

namespace shapetools {

Block::iterator positionOf(Block *block, Operation *anchor) {
  return anchor ? anchor->getIterator() : block->end();
}

Region::iterator positionOf(Region *region, Block *before) {
  return before ? before->getIterator() : region->end();
}

static void requireInRegion(Block *before, Region *region) {
  if (before && before->getParent() != region)
    throw UsageError("`before` is a block of another region");
}

CheckedRewriter::CheckedRewriter(Operation *root, const Setting &setting)
    : root(root), setting(setting), rootBefore(root),
      rootWasUsed(!root->use_empty()), built(root) {
  ++rewriteEpoch;
}

std::shared_ptr<Tracker>
CheckedRewriter::tracker(std::vector<std::string> watched) {
  if (!setting.tracker)
    return nullptr;
  if (!*setting.tracker)
    *setting.tracker = std::make_shared<Tracker>(setting.scope, watched);
  return *setting.tracker;
}

void CheckedRewriter::requireInlinable(Block *source, Block *block) {
  requireLive(source);
  requireLive(block);
  requireRestructurable(source->getParentOp());
  if (source == block || source->findAncestorOpInBlock(*block->getParentOp()))
    throw UsageError("a block cannot be inlined into itself");
}

void CheckedRewriter::requireNotDeclined() const {
  if (declined)
    throw UsageError("it declined (\"", *declined,
                     "\") and then returned a replacement; write `return "
                     "rewriter.decline(...)`");
}

void CheckedRewriter::requireInScope(Operation *op) {
  if (!op->getBlock() && op != setting.scope && op != topLevelOf(root))
    throw UsageError(describe(op), " is not in any block; build it without "
                                   "ip=False");
  if (topLevelOf(op) != topLevelOf(root))
    throw UsageError(describe(op), " is not part of the IR being rewritten");
}

void CheckedRewriter::requireLive(Block *block) {
  requireInScope(block->getParentOp());
  if (erasedBlocks.contains(block))
    throw UsageError("a block of ", describe(block->getParentOp()),
                     " has already been erased or inlined");
}

void CheckedRewriter::requireLive(Value value) {
  Operation *producer = value.getDefiningOp();
  requireInScope(producer ? producer : value.getParentBlock()->getParentOp());
}

void CheckedRewriter::requireRemovable(Operation *op) {
  requireInScope(op);
  built.collect();
  if (built.covers(op))
    return;
  if (!setting.scope->isProperAncestor(op))
    throw UsageError(describe(op), " is not inside the '",
                     setting.scope->getName(), "' that the driver runs on",
                     op == setting.scope ? ", which can only be edited in place"
                                         : "");
  if (!setting.walking || root->isAncestor(op))
    return;
  Operation *sibling = op->getBlock()->findAncestorOpInBlock(*root);
  if (!sibling || sibling == op || !comesBefore(op, sibling))
    throw UsageError("a single walk can only remove the matched op, what is "
                     "inside it and what comes before it, not ",
                     describe(op));
}

void CheckedRewriter::requireRestructurable(Operation *owner) {
  requireInScope(owner);
  built.collect();
  if (built.covers(owner))
    return;
  Operation *limit = setting.walking ? root : setting.scope;
  if (!limit->isAncestor(owner))
    throw UsageError(setting.walking ? "a single walk" : "this driver",
                     " can only change blocks inside ", describe(limit));
}

void CheckedRewriter::decline(std::string reason) {
  declined = std::move(reason);
}

void CheckedRewriter::erase(Operation *op) {
  if (op != root || op == setting.scope)
    requireRemovable(op);
  if (!erased.insert(op))
    throw UsageError(describe(op), " is replaced or erased twice");
}

void CheckedRewriter::eraseBlock(Block *block) {
  requireLive(block);
  requireRestructurable(block->getParentOp());
  erasedBlocks.insert(block);
}

Operation *CheckedRewriter::erasedTerminator(Block *block) {
  Operation *last = block->empty() ? nullptr : &block->back();
  return last && erased.contains(last) && isTerminator(last) ? last : nullptr;
}

void CheckedRewriter::setOperands(Operation *op, Values values) {
  for (Value value : values)
    requireLive(value);
  // Ops that never have operands have no room for any.
  if (!values.empty() && hasTrait(op->getName(), "ZeroOperands"))
    throw UsageError("'", op->getName(), "' takes no operands");
  modify(op);
  op->setOperands(values);
}

void CheckedRewriter::watch(Block *block, Operation *anchor) {
  requireLive(block);
  built.watch(block, anchor);
}

Operation *CheckedRewriter::clone(Operation *op, std::optional<Values> operands,
                                  std::optional<Types> types, Block *block,
                                  Operation *anchor) {
  requireLive(block);
  if (op->getContext() != root->getContext())
    throw UsageError(describe(op), " belongs to another context");
  if (types && types->size() != op->getNumResults())
    throw UsageError("the clone is given ", types->size(), " type(s), but '",
                     op->getName(), "' has ", op->getNumResults(),
                     " result(s)");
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

void CheckedRewriter::adopt(Operation *op) {
  built.collect();
  built.add(op);
}

Values CheckedRewriter::foldNew(Operation *op) {
  requireInScope(op);
  built.collect();
  if (!built.covers(op) || !op->use_empty())
    throw UsageError("create_or_fold needs a builder that makes a new op");
  if (std::string error = verifierError(op); !error.empty())
    throw UsageError("the new '", op->getName(), "' does not verify: ", error);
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

void CheckedRewriter::moveOp(Operation *op, Block *block, Operation *anchor) {
  requireRemovable(op);
  requireLive(block);
  if (op->isAncestor(block->getParentOp()))
    throw UsageError(describe(op), " cannot be moved into itself");
  if (op != anchor)
    edit([&](RewriterBase &rewriter) {
      rewriter.moveOpBefore(op, block, positionOf(block, anchor));
    });
}

Block *CheckedRewriter::createBlock(Region *region, Block *before,
                                    Types types) {
  requireRestructurable(region->getParentOp());
  requireInRegion(before, region);
  SmallVector<Location> locations(types.size(), root->getLoc());
  Block *block;
  edit([&](RewriterBase &rewriter) {
    block = rewriter.createBlock(region, positionOf(region, before), types,
                                 locations);
  });
  built.watch(block, nullptr);
  return block;
}

Block *CheckedRewriter::splitBlock(Operation *op) {
  requireInScope(op);
  if (!op->getBlock())
    throw UsageError(describe(op), " is not in a block");
  requireRestructurable(op->getParentOp());
  Block *head = op->getBlock();
  Block *tail;
  edit([&](RewriterBase &rewriter) {
    tail = rewriter.splitBlock(head, op->getIterator());
  });
  built.watch(head, nullptr);
  return tail;
}

void CheckedRewriter::moveBlock(Block *block, Region *region, Block *before) {
  requireLive(block);
  requireRestructurable(block->getParentOp());
  requireRestructurable(region->getParentOp());
  requireInRegion(before, region);
  if (block->findAncestorOpInBlock(*region->getParentOp()))
    throw UsageError("a block cannot be moved into itself");
  if (block != before)
    edit([&](RewriterBase &rewriter) {
      rewriter.moveBlockBefore(block, region, positionOf(region, before));
    });
}

std::string CheckedRewriter::addSymbol(Operation *op) {
  requireInScope(op);
  built.collect();
  auto name = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  if (!name || !built.ops.contains(op))
    throw UsageError("add_symbol needs a newly built op with a name, which ",
                     describe(op), " is not");
  Operation *table = SymbolTable::getNearestSymbolTable(
      root->getParentOp() ? root->getParentOp() : root);
  if (!table)
    throw UsageError("no op around ", describe(root), " is a symbol table");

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

bool CheckedRewriter::isErased(Operation *op) const {
  return op && (erased.contains(op) || isErased(op->getBlock()));
}

bool CheckedRewriter::isErased(Block *block) const {
  return block &&
         (erasedBlocks.contains(block) || isErased(block->getParentOp()));
}

Fold CheckedRewriter::foldOf(std::optional<std::vector<OpFoldResult>> results) {
  built.collect();
  if (!built.ops.empty())
    throw UsageError("a folder may not build ops, but it built '",
                     built.ops.front()->getName(),
                     "'; return an attribute, or write a @pattern");
  bool edited = rootBefore.differs();
  if (!results) {
    if (edited)
      throw UsageError("it edited the op and then declined by returning None; "
                       "return the op after an edit in place");
    return {};
  }
  if (results->empty() && !edited)
    throw UsageError(
        "it returned the op itself, which means a fold in place, but "
        "changed nothing; return None to decline");

  Fold fold = checkFold(root, *results, rootBefore);
  if (fold.hasWrongType)
    throw UsageError(fold.problem).as("FoldTypeMismatch");
  if (!fold.problem.empty())
    throw UsageError(fold.problem);
  return fold;
}

} // namespace shapetools
