#include "python/lifetimes.h"

#include "compat/bindings.h"
#include "compat/nanobind_instances.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/DenseSet.h"

namespace shapetools {
namespace {

/// How many entries of the instance table one op's worth of work may look at,
/// and how many cost too little to count.
constexpr size_t entriesPerOp = 64, freeEntries = 4096;

bool isScanAffordable(size_t ops) {
  return instanceTableSize() <= ops * entriesPerOp + freeEntries;
}

/// Cheaper than `as`, for going through all instances.
template <typename T> T *exactly(PyObject *object) {
  static nb::handle type = nb::type<T>();
  return nb::handle(object).type().is(type) ? nb::inst_ptr<T>(object) : nullptr;
}

/// Those of `shapetools opt` die with their input, whatever Python holds. So
/// what outlives its owner in one is left to the end of the process.
bool isBorrowed(nb::handle context) { return !nb::inst_state(context).second; }

/// A top-level op that has lost its owner.
struct Orphan {
  Operation *op;
  /// The module that frees `op`, or else the context.
  nb::object owner;
  /// What was in it when it was last walked.
  DenseSet<void *> known;
};

// Never destroyed: that would happen after Python has gone.
auto &erasedHolders = *new DenseSet<Operation *>;
auto &uncollected = *new std::vector<Orphan *>;
bool isExiting = false;
destructor freeModule, freeOperation;

/// What each live handle points at. That may be freed, so it is only compared.
class Keepers {
public:
  Keepers() {
    for (PyObject *object : liveInstances())
      if (auto *op = exactly<py::PyOperation>(object))
        (isValid(*op) ? ofOps : ofErased)[addressIn(*op).ptr] = object;
      else if (auto *module = exactly<py::PyModule>(object))
        ofOps[const_cast<void *>(module->get().ptr)] = object;
      else if (auto *ops = exactly<py::PyOperationIterator>(object))
        ofOps[addressIn(*ops).ptr] = object;
      else if (auto *use = exactly<py::PyOpOperand>(object))
        ofUses[addressIn(*use).ptr] = object;
      else if (auto *uses = exactly<py::PyOpOperandIterator>(object))
        ofUses[addressIn(*uses).ptr] = object;
      else if (exactly<py::PySymbolTable>(object))
        tables.push_back(object);
  }

  /// An object that needs the orphan, or null.
  PyObject *of(Orphan &orphan) {
    // A module's own handles keep it, and it cannot keep itself.
    if (auto self = ofOps.find(orphan.op);
        self != ofOps.end() && self->second == orphan.owner.ptr())
      ofOps.erase(self);
    // Following a chain of handles must not walk the module at each step.
    if (!orphan.known.empty())
      for (auto [address, object] : ofOps)
        if (orphan.known.contains(address))
          return object;
    if (PyObject *object = inside(orphan.op)) {
      if (!erasedHolders.contains(orphan.op))
        orphan.op->walk([&](Operation *op) { orphan.known.insert(op); });
      return object;
    }
    Operation *user = outsideUserOf(orphan.op);
    return user ? inside(topLevelOf(user)) : nullptr;
  }

  PyObject *inside(Operation *top) {
    bool isErased = erasedHolders.contains(top);
    PyObject *found = nullptr;
    top->walk([&](Operation *op) {
      found = ofOps.lookup(op);
      if (!found && isErased)
        found = ofErased.lookup(op);
      if (!found && isErased)
        found = tableWith(op);
      if (!ofUses.empty())
        for (OpOperand &use : op->getOpOperands())
          found = found ? found : ofUses.lookup(&use);
      return found ? WalkResult::interrupt() : WalkResult::advance();
    });
    return found;
  }

private:
  PyObject *tableWith(Operation *op) {
    if (tables.empty())
      return nullptr;
    auto name = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    for (PyObject *object : tables) {
      MlirSymbolTable table = *nb::inst_ptr<py::PySymbolTable>(object);
      if (name && unwrap(table)->lookup(name) == op)
        return object;
    }
    return nullptr;
  }

  DenseMap<void *, PyObject *> ofOps, ofErased, ofUses;
  std::vector<PyObject *> tables;
};

void release(void *orphan) noexcept;

void destroy(Orphan *orphan) {
  orphan->op->walk([](Operation *op) {
    op->dropAllUses();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          argument.dropAllUses();
  });
  if (exactly<py::PyModule>(orphan->owner.ptr())) {
    PyObject *module = orphan->owner.release().ptr();
    Py_SET_REFCNT(module, 0);
    freeModule(module);
  } else {
    erasedHolders.erase(orphan->op);
    orphan->op->erase();
  }
  delete orphan;
}

/// Ties each orphan to one object that needs it, and looks again when that one
/// dies: it may have given out other handles by then.
void collectOrphans() {
  std::vector<Orphan *> unneeded;
  Keepers keepers;
  for (Orphan *orphan : std::exchange(uncollected, {})) {
    PyObject *keeper = keepers.of(*orphan);
    if (!keeper)
      unneeded.push_back(orphan);
    else if (!isBorrowed(refOf(orphan->op->getContext()).getObject()))
      nb::detail::keep_alive(keeper, orphan, release);
  }
  llvm::for_each(unneeded, destroy);
}

void release(void *payload) noexcept {
  auto *orphan = static_cast<Orphan *>(payload);
  uncollected.push_back(orphan);
  // Erased ops are collected in batches, or erasing a list of them is
  // quadratic.
  if (isExiting || !erasedHolders.contains(orphan->op) ||
      isScanAffordable(uncollected.size()))
    collectOrphans();
}

ModuleOp newErasedHolder(Location location) {
  ModuleOp holder = ModuleOp::create(location);
  erasedHolders.insert(holder);
  return holder;
}

void disown(Operation *op) {
  nb::object context = refOf(op->getContext()).getObject();
  if (!isBorrowed(context))
    release(new Orphan{op, std::move(context), {}});
}

void onModuleDeath(PyObject *object) {
  auto *module = exactly<py::PyModule>(object);
  if (!module || !nb::inst_ready(object) || !module->get().ptr)
    return freeModule(object);
  nb::error_scope pending;
  Py_SET_REFCNT(object, 1);
  release(new Orphan{unwrap(module->get()), nb::steal(object), {}});
}

void reportDropped(Operation *op, Operation *user) {
  std::string message =
      concat(describe(op), " is used by ", describe(user),
             ", but is in no block; build it inside `with "
             "ir.InsertionPoint(...):`, or give its builder `ip=`");
  RunningPass *pass = RunningPass::current;
  if (pass && pass->op->isAncestor(user))
    pass->mistake = pass->mistake.value_or(message);
  else if (!isExiting && isa<ModuleOp>(topLevelOf(user)))
    emitWarning(op->getLoc()) << message;
}

/// The handle that detached an op, or built it outside any block, owns it.
void onOperationDeath(PyObject *object) {
  auto *handle = nb::inst_ptr<py::PyOperation>(object);
  if (handle->isAttached() || !nb::inst_ready(object) || !isValid(*handle))
    return freeOperation(object);
  nb::error_scope pending;
  Operation *op = unwrap(handle->get());
  handle->setAttached();
  if (op->getNumRegions() && Keepers().inside(op)) {
    disown(op);
  } else {
    if (Operation *user = outsideUserOf(op))
      reportDropped(op, user);
    eraseLater(op);
  }
  freeOperation(object);
}

/// Around a driver or a pipeline, which free ops without a word to Python.
/// Makes the earlier handles to those raise, as far as that can be told: a new
/// op of the same name may have the address of a freed one.
class HandleWatch {
public:
  explicit HandleWatch(Operation *scope) : scope(scope) {
    size_t ops = 0;
    if (!isScanAffordable(ops))
      scope->walk([&](Operation *) { ++ops; });
    if (!isScanAffordable(ops))
      return;
    DenseMap<void *, SmallVector<PyObject *, 1>> handles;
    for (PyObject *object : liveInstances())
      if (auto *op = exactly<py::PyOperation>(object))
        if (isValid(*op) && addressIn(*op).ptr != scope)
          handles[addressIn(*op).ptr].push_back(object);
    if (!handles.empty())
      scope->walk([&](Operation *op) {
        for (PyObject *object : handles.lookup(op))
          watched.try_emplace(op, Watched{op->getName(), {}})
              .first->second.handles.push_back(nb::borrow(object));
      });
  }

  void finish() {
    for (Operation *around : {scope, topLevelOf(scope)})
      if (!watched.empty())
        around->walk([&](Operation *op) {
          auto found = watched.find(op);
          if (found != watched.end() && found->second.name == op->getName())
            watched.erase(found);
        });
    if (departures == departuresBefore)
      for (Watched &gone : llvm::make_second_range(watched))
        for (nb::handle handle : gone.handles)
          nb::inst_ptr<py::PyOperation>(handle)->setInvalid();
    watched.clear();
  }

private:
  struct Watched {
    OperationName name;
    std::vector<nb::object> handles;
  };
  Operation *scope;
  uint64_t departuresBefore = departures;
  DenseMap<Operation *, Watched> watched;
};

/// A fork has none of the pools' threads, and would wait for them for ever.
void renewThreadPools() {
  for (PyObject *object : liveInstances())
    if (auto *handle = as<py::PyMlirContext>(object);
        handle && !isBorrowed(object))
      if (MLIRContext *context = unwrap(handle->get());
          context->isMultithreadingEnabled())
        renewThreadPool(context);
}

} // namespace

Operation *outsideUserOf(Operation *outermost) {
  Operation *found = nullptr;
  auto search = [&](auto users) {
    for (Operation *user : users)
      if (!found && !outermost->isAncestor(user))
        found = user;
  };
  outermost->walk([&](Operation *op) {
    search(op->getUsers());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          search(argument.getUsers());
  });
  return found;
}

void eraseLater(Operation *erased) {
  ModuleOp holder = newErasedHolder(erased->getLoc());
  Block *block = holder.getBody();
  // Stand-ins, as the bindings cannot read an operand that has been dropped.
  erased->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      if (use.get() && !erased->isAncestor(holderOf(use.get())))
        use.set(block->addArgument(use.get().getType(), op->getLoc()));
  });
  for (BlockOperand &successor : erased->getBlockOperands())
    successor.set(block);
  erased->remove();
  block->push_back(erased);
  disown(holder);
}

bool wasErased(Operation *op) {
  return !erasedHolders.empty() && erasedHolders.contains(topLevelOf(op));
}

void redirectHandles(BlockArgument argument) {
  ModuleOp holder = newErasedHolder(argument.getLoc());
  Value standIn =
      holder.getBody()->addArgument(argument.getType(), argument.getLoc());
  std::vector<py::PyOperationRef> formerOwners;
  for (PyObject *object : liveInstances()) {
    auto *value = as<py::PyValue>(object);
    if (!value || unwrap(value->get()) != argument)
      continue;
    addressIn(*value) = wrap(standIn);
    py::PyOperationRef &owner = value->getParentOperation();
    formerOwners.push_back(owner);
    reassign(owner, refOf(holder.getOperation()));
  }
  disown(holder);
}

void bindLifetimes(nb::module_ &module) {
  nb::class_<HandleWatch>(module, "HandleWatch")
      .def("__init__",
           [](HandleWatch *self, nb::handle scope) {
             new (self) HandleWatch(from<Operation *>(scope));
           })
      .def("__enter__", [](HandleWatch &) {})
      .def("__exit__", [](HandleWatch &self, nb::args) { self.finish(); });
  module.def("renew_thread_pools", renewThreadPools)
      .def("take_mistake_of_pass",
           [] { return std::exchange(RunningPass::current->mistake, {}); })
      .def("stop_deferring",
           [] {
             isExiting = true;
             collectOrphans();
           })
      .def("extend_lifetimes", [] {
        if (freeModule)
          return;
        freeModule = replaceDestructor<py::PyModule>(onModuleDeath);
        freeOperation = replaceDestructor<py::PyOperation>(onOperationDeath);
      });
}

} // namespace shapetools
