// Holds a pattern's work against MLIR's rules, looking only at what it touched.
#include "greedy/transaction.h"

#include "support/queries.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Verifier.h"

namespace shapetools {
namespace {

/// Upstream's collection indexes the whole module for the first look-up.
struct UnindexedSymbols : SymbolTableCollection {
  using SymbolTableCollection::lookupSymbolIn;
  Operation *lookupSymbolIn(Operation *table, StringAttr name) override {
    return SymbolTable::lookupSymbolIn(table, name);
  }
};

/// Deeper regions overflow the stack in upstream's recursive walks.
constexpr int maxRegionDepth = 1024;

void require(Operation *op, const char *what,
             function_ref<LogicalResult()> verifier) {
  std::string error = errorFrom(op->getContext(), verifier);
  if (!error.empty())
    throw UsageError(what, " '", op->getName(), "' does not verify: ", error);
}

void checkVerifies(Operation *op, const char *what) {
  require(op, what, [&] { return verify(op); });
}

void checkSymbolUses(Operation *op, const char *what) {
  if (auto user = dyn_cast<SymbolUserOpInterface>(op)) {
    UnindexedSymbols symbols;
    require(op, what, [&] { return user.verifySymbolUses(symbols); });
  }
}

/// Some ops care where they are or what defines their operands, the affine ones
/// above all. What is inside them has not changed.
void checkInvariants(Operation *op, const char *what) {
  require(op, what, [&] {
    OperationName name = op->getName();
    bool hasBounds =
        op->getNumRegions() && name.getDialectNamespace() == "affine";
    return failure(failed(name.verifyInvariants(op)) ||
                   (hasBounds && failed(name.verifyRegionInvariants(op))));
  });
}

/// The verifiers of the commonest dialects look only at their operands' types.
bool mayInspectProducers(Operation *op) {
  static constexpr StringLiteral indifferent[] = {"arith", "func", "linalg",
                                                  "math",  "scf",  "shape"};
  return !llvm::is_contained(indifferent, op->getName().getDialectNamespace());
}

} // namespace

/// Shows the IR as it will be once the pending changes have been made.
class GreedyTransaction::Preview {
public:
  explicit Preview(GreedyTransaction &owner) {
    for (auto &[op, values] : owner.replaced)
      for (auto [result, value] : llvm::zip(op->getResults(), values))
        for (OpOperand &use : llvm::make_early_inc_range(result.getUses())) {
          redirected.push_back({&use, result});
          use.set(value);
        }
    for (Operation *op : owner.erased) {
      ops.push_back({op, op->getBlock(), op->getNextNode()});
      op->remove();
    }
    for (Block *block : owner.erasedBlocks) {
      blocks.push_back({block, block->getParent(), block->getNextNode()});
      block->getParent()->getBlocks().remove(block);
    }
  }

  // In reverse, which also restores the order of the use lists.
  ~Preview() {
    for (auto [block, region, next] : llvm::reverse(blocks))
      region->getBlocks().insert(next ? next->getIterator() : region->end(),
                                 block);
    for (auto [op, block, next] : llvm::reverse(ops))
      block->getOperations().insert(next ? next->getIterator() : block->end(),
                                    op);
    for (auto [use, result] : llvm::reverse(redirected))
      use->set(result);
  }

  SmallVector<std::pair<OpOperand *, OpResult>, 4> redirected;

private:
  SmallVector<std::tuple<Operation *, Block *, Operation *>, 2> ops;
  SmallVector<std::tuple<Block *, Region *, Block *>, 1> blocks;
};

/// A short cut past dominance, which can cost a walk over the whole block:
/// what the root was computed from is available where the root is.
bool GreedyTransaction::wasAvailableAtRoot(Value value) const {
  if (!undoMoves.empty())
    return false;
  constexpr size_t reach = 32;
  SmallVector<Value, reach> sources(rootBefore.oldOperands().take_front(reach));
  for (size_t next = 0; next < sources.size(); ++next) {
    if (sources[next] == value)
      return true;
    Operation *producer = sources[next].getDefiningOp();
    if (producer && !modified.count(producer) &&
        sources.size() + producer->getNumOperands() <= reach)
      llvm::append_range(sources, producer->getOperands());
  }
  return false;
}

/// The same for inlining: if nothing else happens, what an op from inside the
/// root used from outside is still available directly before the root.
bool GreedyTransaction::onlyHoists() const {
  return hoisted.size() == undoMoves.size() && modified.empty() &&
         built.ops.empty() && replaced.size() <= replaced.count(root);
}

bool GreedyTransaction::staysAvailable(Value value,
                                       Operation *hoistedOp) const {
  auto user = hoisted.find(hoistedOp);
  if (user == hoisted.end() || !onlyHoists())
    return false;
  if (auto producer = hoisted.find(value.getDefiningOp());
      producer != hoisted.end())
    return producer->second < user->second;
  Region *region = value.getParentRegion();
  return region && region->isAncestor(hoistedOp->getParentRegion()) &&
         !isErased(value.getDefiningOp());
}

void GreedyTransaction::checkNothingErasedIsUsed() {
  for (auto entry = replaced.begin(); entry != replaced.end(); ++entry)
    for (Value value : entry->second) {
      Operation *producer = value.getDefiningOp();
      // As in C++, uses move on if the replacement is itself replaced later.
      if (auto next = replaced.find(producer);
          next != replaced.end() && next > entry)
        continue;
      if (producer && isErased(producer))
        throw UsageError("the replacement is a value of ", describe(producer),
                         ", which is erased");
      if (isErased(value.getParentBlock()))
        throw UsageError("the replacement is an argument of an erased block");
    }

  auto requireUnused = [&](auto users, auto subject) {
    for (Operation *user : users)
      if (!isErased(user))
        throw UsageError(subject(), " is erased, but still used by ",
                         describe(user));
  };
  auto checkBlock = [&](Block *block) {
    auto subject = [&] {
      return "a block of " + describe(block->getParentOp());
    };
    requireUnused(block->getUsers(), subject);
    for (Value argument : block->getArguments())
      requireUnused(argument.getUsers(), subject);
  };
  auto checkOp = [&](Operation *op) {
    if (!replaced.count(op))
      requireUnused(op->getUsers(), [&] { return describe(op); });
    for (Region &region : op->getRegions())
      for (Block &block : region)
        checkBlock(&block);
  };
  for (Operation *op : erased)
    op->walk(checkOp);
  for (Block *block : erasedBlocks) {
    checkBlock(block);
    block->walk(checkOp);
  }
}

void GreedyTransaction::checkNewOp(Operation *outermost) {
  outermost->walk([&](Operation *op) {
    MLIRContext *context = root->getContext();
    if (op->getContext() != context ||
        llvm::any_of(op->getResultTypes(),
                     [&](Type type) { return type.getContext() != context; }))
      throw UsageError("the new '", op->getName(),
                       "' has a type or location from "
                       "another context; make these inside the function");
    int depth = 0;
    for (Operation *outer = op; op->getNumRegions() && outer;
         outer = outer->getParentOp())
      if (++depth > maxRegionDepth)
        throw UsageError("regions are now nested more than ", maxRegionDepth,
                         " deep; does the pattern match its own result?");
  });
  checkVerifies(outermost, "the new");
  outermost->walk([&](Operation *op) { checkSymbolUses(op, "the new"); });
}

void GreedyTransaction::checkOperands(Operation *outermost,
                                      DominanceInfo &dominance) {
  bool atRoot = outermost == root || built.isDirectlyBeforeRoot(outermost);
  outermost->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if ((atRoot && op == outermost && wasAvailableAtRoot(use.get())) ||
          staysAvailable(use.get(), outermost) ||
          isAvailable(use.get(), op, dominance))
        continue;
      if (use.get().getDefiningOp() == op)
        throw UsageError("'", op->getName(),
                         "' uses the result that it "
                         "replaces, so it does not dominate that use");
      throw UsageError("operand ", use.getOperandNumber(), " of ", describe(op),
                       " does not dominate it");
    }
  });
}

void GreedyTransaction::check() {
  checkNothingErasedIsUsed();
  for (Block *block : erasedBlocks)
    restructured.insert(block->getParentOp());

  // The verifier of the op around it has a say on the end of a block.
  auto noteSurroundings = [&](Operation *op) {
    if (op->getBlock() &&
        (!op->getNextNode() || (!erased.contains(op) && isTerminator(op))))
      restructured.insert(op->getParentOp());
    touchedSymbol |= isa<SymbolOpInterface>(op);
  };
  // The users of a result whose type has changed are as good as changed.
  SmallVector<Operation *, 2> retyped;
  for (auto &[op, before] : modified)
    if (before->typesDiffer())
      llvm::append_range(retyped, op->getUsers());
  for (Operation *user : retyped)
    modify(user);
  SmallVector<Operation *, 8> touched(built.ops.begin(), built.ops.end());
  llvm::append_range(touched, moved);
  llvm::append_range(touched, llvm::make_first_range(modified));
  llvm::for_each(touched, noteSurroundings);
  llvm::for_each(erased, noteSurroundings);
  auto isChecked = [&](Operation *op) {
    return isErased(op) || built.covers(op->getParentOp());
  };
  llvm::erase_if(touched, isChecked);
  restructured.remove_if(
      [&](Operation *op) { return isErased(op) || built.covers(op); });

  Preview preview(*this);
  for (Operation *op : touched)
    if (built.ops.contains(op)) {
      checkNewOp(op);
    } else if (modified.count(op)) {
      checkVerifies(op, "the changed");
      checkSymbolUses(op, "the changed");
    } else {
      checkInvariants(op, "the moved");
    }

  DominanceInfo dominance;
  for (auto [use, result] : preview.redirected) {
    Operation *user = use->getOwner(), *producer = use->get().getDefiningOp();
    if (result.getOwner() == root && undoMoves.empty() &&
        !modified.count(user) &&
        (built.isDirectlyBeforeRoot(producer) ||
         wasAvailableAtRoot(use->get())))
      continue;
    if (hoisted.contains(producer) && onlyHoists())
      continue;
    if (!isErased(user) && user != producer &&
        !isAvailable(use->get(), user, dominance))
      throw UsageError("the replacement for result ", result.getResultNumber(),
                       " of '", result.getOwner()->getName(),
                       "' does not dominate its use by ", describe(user));
    if (user == producer && !isErased(user))
      checkOperands(user, dominance);
  }
  for (Operation *op : touched)
    checkOperands(op, dominance);
  for (Operation *op : moved)
    for (OpOperand &use : op->getUses())
      if (!onlyHoists() && !isErased(use.getOwner()) &&
          !isAvailable(use.get(), use.getOwner(), dominance))
        throw UsageError("the moved ", describe(op),
                         " does not dominate its use "
                         "by ",
                         describe(use.getOwner()));
  Operation *lastUser = nullptr;
  for (OpOperand *use : llvm::make_first_range(preview.redirected))
    if (Operation *user = use->getOwner();
        user != std::exchange(lastUser, user) && mayInspectProducers(user) &&
        !isErased(user))
      checkInvariants(user, "with the replacement, its user");
  for (Operation *op : restructured)
    checkVerifies(op, "the enclosing");
}

} // namespace shapetools
