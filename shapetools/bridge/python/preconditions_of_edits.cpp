// The preconditions on erasing, moving and editing ops.
#include "python/preconditions.h"

#include "compat/bindings.h"
#include "python/lifetimes.h"
#include "python/rule_call.h"

#include "mlir/CAPI/Pass.h"
#include "mlir/IR/SymbolTable.h"

namespace shapetools {
namespace {

py::PyOperation *handleIn(nb::handle object) {
  auto *op = as<py::PyOperationBase>(object);
  return op ? &op->getOperation() : nullptr;
}

/// The rule that is rewriting the IR around `op`, if one is running.
Edits *ruleAround(Operation *op) {
  Edits *edits = Edits::running;
  return edits && topLevelOf(edits->editor->root) == topLevelOf(op) ? edits
                                                                    : nullptr;
}

bool isInside(Operation *op, const SmallPtrSetImpl<Operation *> &ops) {
  while (op && !ops.contains(op))
    op = op->getParentOp();
  return op;
}

bool isNew(Edits &edits, Operation *op) {
  for (Operation *outer = op; outer; outer = outer->getParentOp())
    if (edits.editor->newOps().isReported(outer))
      return true;
  return edits.editor->isNew(op);
}

/// The root is compared with its copy when the rule returns.
bool mayEdit(Operation *op) {
  Edits *edits = ruleAround(op);
  return !edits || op == edits->editor->root || isNew(*edits, op) ||
         isInside(op, edits->announced);
}

/// Before `op` leaves its block, for good or not.
void requireRemovable(py::PyOperation &handle, const char *verb) {
  Operation *op = liveOp(handle);
  for (auto *pass = RunningPass::current; pass; pass = pass->outer)
    if (op->isAncestor(pass->op))
      throw UsageError(
          "a pass may not ", verb,
          " the op that it runs on, nor one around that; run it on "
          "the parent op instead");
  if (handle.isAttached() && !op->getBlock())
    throw UsageError("cannot ", verb, " the top-level ", describe(op),
                     ", which its module or another handle owns");
}

[[noreturn]] void refuseErasing() {
  throw UsageError(
      "the op was erased behind the rewriter's back; use rewriter.erase(op)");
}

/// Whether the rewriter has no record that erasing this new op would spoil.
bool isUnrecorded(Edits &edits, Operation *outermost) {
  NewOps &built = edits.editor->newOps();
  auto visit = [&](Operation *op) {
    bool mayBeOld = edits.hasMovedOps && !built.isReported(op);
    return mayBeOld || built.isCollected(op) ? WalkResult::interrupt()
                                             : WalkResult::advance();
  };
  return !outermost->walk(visit).wasInterrupted();
}

/// Before a new op leaves the IR that a rule is rewriting.
void noteGone(Operation *op) {
  if (Edits *edits = ruleAround(op))
    edits->editor->newOps().forget(op);
}

/// Gives false if the rewriter has taken the op over.
bool prepareErasing(py::PyOperation &handle) {
  Operation *op = liveOp(handle);
  if (Edits *edits = ruleAround(op)) {
    if (!isNew(*edits, op))
      refuseErasing();
    if (!isUnrecorded(*edits, op))
      return edits->editor->erase(op), false;
    // The rewriter may be watching a place in it.
    edits->built.push_back(handle.getRef());
  } else if (isBeingRewritten(op)) {
    refuseErasing();
  }
  requireRemovable(handle, "erase");
  if (Operation *user = outsideUserOf(op))
    throw UsageError("cannot erase ", describe(op), ", as it is still used by ",
                     describe(user), "; replace or erase its uses first");
  noteGone(op);
  return true;
}

nb::object eraseOp(const OfficialCall &call) {
  py::PyOperation *handle = handleIn(call[0]);
  if (!handle || call.all().size() != 1)
    return call.proceed();
  Operation *op = liveOp(*handle);
  bool isOurs = prepareErasing(*handle);
  handle->setInvalid();
  if (isOurs)
    eraseLater(op);
  return nb::none();
}

/// `SymbolTable.erase`, and `del table[name]`.
nb::object eraseSymbol(const OfficialCall &call) {
  auto *table = as<py::PySymbolTable>(call[0]);
  if (!table || call.all().size() != 2)
    return call.proceed();
  nb::object symbol = nb::borrow(call.all()[1]);
  if (nb::isinstance<nb::str>(symbol))
    symbol = call[0][symbol];
  py::PyOperation *handle = handleIn(symbol);
  if (!handle)
    return call.proceed();
  Operation *op = liveOp(*handle);
  if (op->getParentOp() != liveOp(*ownerOf(*table).get()) ||
      !op->hasAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
    throw UsageError(describe(op), " is no symbol of this table");
  bool isOurs = prepareErasing(*handle);
  unwrap(MlirSymbolTable(*table))->remove(op);
  handle->setInvalid();
  if (isOurs)
    eraseLater(op);
  return nb::none();
}

/// A table does not get notified of `op.erase()`.
nb::object lookUpSymbol(const OfficialCall &call) {
  nb::object symbol = call.proceed();
  if (!wasErased(from<Operation *>(symbol)))
    return symbol;
  PyErr_Format(PyExc_KeyError, "Symbol '%S' has been erased.", call[1].ptr());
  throw nb::python_error();
}

nb::object insertSymbol(const OfficialCall &call) {
  requireOneContext(call);
  auto *table = as<py::PySymbolTable>(call[0]);
  py::PyOperation *handle = handleIn(call.all().back());
  if (!table || !handle)
    return call.proceed();
  Operation *op = liveOp(*handle);
  if (handle->isAttached() &&
      op->getParentOp() != unwrap(ownerOf(*table)->get()))
    throw UsageError(describe(op), " is elsewhere; detach it first");
  nb::object name = call.proceed();
  // Or else the handle would free it.
  if (!handle->isAttached())
    handle->setAttached(), noteBuilt(call.all().back());
  return name;
}

nb::object detachOp(const OfficialCall &call) {
  if (py::PyOperation *handle = handleIn(call[0])) {
    Operation *op = liveOp(*handle);
    if (Edits *edits = ruleAround(op))
      if (!isNew(*edits, op) || !isUnrecorded(*edits, op))
        refuseErasing();
    requireRemovable(*handle, "detach");
    noteGone(op);
    ++departures;
  }
  return call.proceed();
}

/// Before the op of `handle` is put into `block`.
void prepareMove(py::PyOperation &handle, Block *block) {
  Operation *op = liveOp(handle), *parent = block->getParentOp();
  requireRemovable(handle, "move");
  if (op->isAncestor(parent))
    throw UsageError("cannot move ", describe(op), " into itself");
  if (Edits *edits = ruleAround(op))
    if (!isNew(*edits, op) && !isInside(op->getParentOp(), edits->announced))
      throw UsageError(
          "an op was moved or erased behind the rewriter's back; use "
          "rewriter.move or rewriter.erase");
  if (!op->getBlock() || topLevelOf(op) == topLevelOf(parent))
    return;
  if (Edits *edits = ruleAround(op); edits && !isUnrecorded(*edits, op))
    refuseErasing();
  noteGone(op);
  ++departures;
}

/// For what needs the block around an op.
nb::object needingBlock(const OfficialCall &call) {
  for (nb::handle argument : call.all())
    if (py::PyOperation *handle =
            nb::inst_check(argument) && nb::inst_ready(argument)
                ? handleIn(argument)
                : nullptr)
      if (Operation *op = liveOp(*handle);
          handle->isAttached() && !op->getBlock())
        throw UsageError("the top-level ", describe(op), " is in no block");
  return call.proceed();
}

/// To a running rule, an op that comes in from elsewhere is new.
nb::object proceedToPlace(const OfficialCall &call, nb::handle op) {
  bool wasOutside = !ruleAround(liveOp(*handleIn(op)));
  nb::object none = call.proceed();
  if (wasOutside)
    noteBuilt(op);
  return none;
}

/// `move_before` and `move_after`.
nb::object moveOp(const OfficialCall &call) {
  requireOneContext(call);
  py::PyOperation *op = handleIn(call[0]), *other = handleIn(call.all().back());
  if (!op || !other)
    return call.proceed();
  for (Operation *one : {liveOp(*op), liveOp(*other)})
    if (!one->getBlock())
      throw UsageError(describe(one), " is in no block; an op gets into one by "
                                      "`InsertionPoint.insert`");
  prepareMove(*op, liveOp(*other)->getBlock());
  return proceedToPlace(call, call[0]);
}

/// `Block.append` and `InsertionPoint.insert`.
nb::object insertOp(const OfficialCall &call) {
  requireOneContext(call);
  py::PyOperation *handle = handleIn(call.all().back());
  if (!handle)
    return call.proceed();
  if (auto *block = as<py::PyBlock>(call[0]))
    prepareMove(*handle, unwrap(block->get()));
  else if (auto *point = as<py::PyInsertionPoint>(call[0]);
           point && !handle->isAttached())
    prepareMove(*handle,
                blockToInsertIn(*point, liveOp(*handle)->getContext()));
  return proceedToPlace(call, call.all().back());
}

nb::object cloneOp(const OfficialCall &call) {
  static const Keyword ip("ip");
  if (py::PyOperation *handle = handleIn(call[0])) {
    MLIRContext *context = liveOp(*handle)->getContext();
    nb::handle given = call.get(1, ip);
    if (auto *point = given.is_none() ? ContextEntry::getDefaultInsertionPoint()
                                      : as<py::PyInsertionPoint>(given))
      blockToInsertIn(*point, context);
  }
  nb::object copy = call.proceed();
  noteBuilt(copy);
  return copy;
}

nb::object moveBlock(const OfficialCall &call) {
  requireOneContext(call);
  auto *handle = as<py::PyBlock>(call[0]);
  auto *region = as<py::PyRegion>(call.all().back());
  if (handle && region) {
    Block *block = unwrap(handle->get());
    Operation *parent = unwrap(region->get())->getParentOp();
    if (block->findAncestorOpInBlock(*parent))
      throw UsageError("cannot move a block into itself");
    requireEditable(block->getParentOp());
    departures += topLevelOf(block->getParentOp()) != topLevelOf(parent);
  }
  return call.proceed();
}

nb::object eraseArgument(const OfficialCall &call) {
  requireOneContext(call);
  auto *handle = as<py::PyBlock>(call[0]);
  int64_t index;
  if (!handle || !nb::try_cast(nb::handle(call.all().back()), index))
    return call.proceed();
  Block *block = unwrap(handle->get());
  if (index < 0 || index >= block->getNumArguments())
    throw UsageError("argument ", index, " is out of range, as the block has ",
                     block->getNumArguments());
  BlockArgument argument = block->getArgument(index);
  if (!argument.use_empty())
    throw UsageError("cannot erase argument ", index,
                     ", as it is still used by ",
                     describe(*argument.user_begin()));
  redirectHandles(argument);
  return call.proceed();
}

nb::object replaceUses(const OfficialCall &call) {
  requireOneContext(call);
  auto *handle = as<py::PyValue>(call[0]);
  Value value = handle ? unwrap(handle->get()) : Value();
  static const Keyword exceptions("exceptions");
  if (auto *other = as<py::PyValue>(call[1]);
      other && call.all().size() == 2 && unwrap(other->get()) == value)
    throw UsageError("a value cannot be replaced with itself");
  Edits *edits = value ? ruleAround(holderOf(value)) : nullptr;
  // The rewriter itself notices when the root loses its uses.
  if (edits && value.getDefiningOp() != edits->editor->root) {
    std::vector<Operation *> spared;
    if (call.all().size() > 2)
      spared = handleIn(call.get(2, exceptions))
                   ? std::vector{from<Operation *>(call.get(2, exceptions))}
                   : from<std::vector<Operation *>>(call.get(2, exceptions));
    for (Operation *user : value.getUsers())
      if (!mayEdit(user) && !llvm::is_contained(spared, user))
        throw UsageError(
            "the uses of a value were replaced behind the rewriter's "
            "back; call rewriter.replace_uses");
  }
  return call.proceed();
}

/// `operands[i] = value` and `successors[i] = block`.
nb::object setItem(const OfficialCall &call) {
  requireOneContext(call);
  int64_t index;
  if (!nb::try_cast(call[1], index))
    return call.proceed();
  if (auto *operands = as<py::PyOpOperandList>(call[0]))
    requireEditable(unwrap(ownerOf(*operands)->get()));
  else if (auto *successors = as<py::PyOpSuccessors>(call[0]))
    requireEditable(unwrap(ownerOf(*successors)->get()));
  nb::object old = call[0][call[1]]; // This raises the IndexError.
  return call.proceed();
}

/// A method of an op or a result that changes the op.
nb::object editOp(const OfficialCall &call) {
  requireOneContext(call);
  if (py::PyOperation *handle = handleIn(call[0]))
    requireEditable(liveOp(*handle));
  else if (auto *result = as<py::PyOpResult>(call[0]))
    requireEditable(holderOf(liveValue(*result)));
  return call.proceed();
}

/// `PassManager.run`, and the drivers of `mlir.rewrite`.
nb::object runOfficialDriver(const OfficialCall &call) {
  for (nb::handle argument : call.all()) {
    if (!handleIn(argument) && !as<py::PyModule>(argument))
      continue;
    Operation *op = from<Operation *>(argument);
    if (isBeingRewritten(op))
      throw UsageError("a pattern cannot run a pipeline or a driver on the IR "
                       "that it rewrites");
    MlirPassManager manager;
    if (!call[0].is(argument) && nb::try_cast(call[0], manager) &&
        unwrap(manager)->getContext() != op->getContext())
      throw UsageError(
          "the pass manager belongs to another context than the IR");
  }
  return call.proceed();
}

} // namespace

void requireEditable(Operation *op) {
  if (!mayEdit(op))
    throw UsageError("it changed ", describe(op),
                     " behind the rewriter's back; edit an op inside `with "
                     "rewriter.modify(op):`");
}

bool isAsVerified(Operation *op) {
  Edits *edits = ruleAround(op);
  return edits && !edits->hasMovedOps && edits->announced.empty() &&
         !isNew(*edits, op);
}

Preconditions editPreconditions() {
  return {{"erase", eraseOp},
          {"erase_symbol", eraseSymbol},
          {"look_up_symbol", lookUpSymbol},
          {"insert_symbol", insertSymbol},
          {"detach", detachOp},
          {"move", moveOp},
          {"need_block", needingBlock},
          {"insert", insertOp},
          {"clone", cloneOp},
          {"move_block", moveBlock},
          {"erase_argument", eraseArgument},
          {"replace_uses", replaceUses},
          {"set_item", setItem},
          {"edit", editOp},
          {"run_driver", runOfficialDriver}};
}

} // namespace shapetools
