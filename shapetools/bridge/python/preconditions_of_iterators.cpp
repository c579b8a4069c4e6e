// The preconditions on going through IR, which may be edited meanwhile.
#include "python/preconditions.h"

#include "compat/bindings.h"
#include "python/lifetimes.h"

namespace shapetools {
namespace {

[[noreturn]] void refuseStep(const char *container) {
  throw UsageError("the next op was erased or moved while going through ",
                   container, "; make a list of them first");
}

/// The official iterators end with a C++ exception, which costs more than all
/// the steps of a short loop.
nb::object stopIteration() {
  PyErr_SetNone(PyExc_StopIteration);
  return {};
}

nb::object nextOp(const OfficialCall &call) {
  auto *ops = as<py::PyOperationIterator>(call[0]);
  if (!ops)
    return call.proceed();
  Operation *op = unwrap(addressIn(*ops));
  if (op && (!op->getBlock() || wasErased(op)))
    refuseStep("the ops of a block");
  py::PyOperationRef &parent = ownerOf(*ops);
  parent->checkValid();
  if (!op)
    return stopIteration();
  addressIn(*ops) = wrap(op->getNextNode());
  return viewOf(py::PyOperation::forOperation(parent->getContext(), wrap(op)));
}

nb::object nextBlock(const OfficialCall &call) {
  auto *blocks = as<py::PyBlockIterator>(call[0]);
  return blocks && isValid(*ownerOf(*blocks).get()) && !addressIn(*blocks).ptr
             ? stopIteration()
             : call.proceed();
}

nb::object nextRegion(const OfficialCall &call) {
  auto *regions = as<py::PyRegionIterator>(call[0]);
  return regions && indexIn(*regions) >=
                        unwrap(ownerOf(*regions)->get())->getNumRegions()
             ? stopIteration()
             : call.proceed();
}

nb::object nextUse(const OfficialCall &call) {
  if (auto *uses = as<py::PyOpOperandIterator>(call[0])) {
    if (!addressIn(*uses).ptr)
      return stopIteration();
    if (wasErased(unwrap(addressIn(*uses))->getOwner()))
      refuseStep("the uses of a value");
  }
  return call.proceed();
}

/// A short array is listed, to the same end.
nb::object iterateArray(const OfficialCall &call) {
  auto *handle = as<py::PyAttribute>(call[0]);
  auto array = handle ? dyn_cast<ArrayAttr>(unwrap(handle->get())) : nullptr;
  constexpr size_t maxListed = 16;
  return array && array.size() <= maxListed
             ? nb::iter(toPython(array.getValue().vec()))
             : call.proceed();
}

/// Upstream's walk, but for going on when the callback has erased ops.
struct Walk {
  py::PyWalkResult visit(py::PyOperationRef &op) {
    py::PyWalkResult result;
    nb::object returned = callback(op.getObject());
    if (!nb::try_cast(returned, result))
      reject(returned, "an ir.WalkResult from the callback");
    return result;
  }

  /// These give false once it is interrupted.
  bool through(py::PyOperationRef handle) {
    Operation *op = unwrap(handle->get());
    if (isPreOrder)
      if (auto result = visit(handle); result != py::PyWalkResult::Advance)
        return result == py::PyWalkResult::Skip;
    for (Region &region : op->getRegions())
      for (Block &block : llvm::make_early_inc_range(region))
        if (!through(block))
          return false;
    return isPreOrder || wasErased(op) ||
           visit(handle) != py::PyWalkResult::Interrupt;
  }

  bool through(Block &block) {
    // The handles keep their ops from being freed.
    std::optional<py::PyOperationRef> next;
    auto advanceTo = [&](Operation *op) {
      next.reset();
      if (op)
        next.emplace(py::PyOperation::forOperation(context, wrap(op)));
    };
    advanceTo(block.empty() ? nullptr : &block.front());
    while (next && !wasErased(block.getParentOp())) {
      py::PyOperationRef current = *next;
      Operation *op = unwrap(current->get());
      advanceTo(op->getNextNode());
      if (!through(current))
        return false;
      if (next && unwrap((*next)->get())->getBlock() != &block) {
        if (op->getBlock() != &block)
          refuseStep("the ops of a walk");
        advanceTo(op->getNextNode());
      }
    }
    return true;
  }

  nb::handle callback;
  bool isPreOrder;
  py::PyMlirContextRef context;
};

nb::object walkOps(const OfficialCall &call) {
  static const Keyword callbackName("callback"), orderName("walk_order");
  auto *root = as<py::PyOperationBase>(call[0]);
  nb::handle callback = call.get(1, callbackName),
             given = call.get(2, orderName);
  auto order = py::PyWalkOrder::PostOrder;
  if (!root || !PyCallable_Check(callback.ptr()) ||
      call.all().size() != (given.is_none() ? 2 : 3) ||
      (!given.is_none() && !nb::try_cast(given, order)))
    return call.proceed();
  py::PyOperation &handle = root->getOperation();
  try {
    Walk{callback, order == py::PyWalkOrder::PreOrder, handle.getContext()}
        .through(refOf(liveOp(handle)));
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    // As the official one words it.
    throw std::runtime_error(
        concat("Exception raised in callback: ", error.what()));
  }
  return nb::none();
}

} // namespace

Preconditions iteratorPreconditions() {
  return {{"next_op", nextOp},
          {"next_block", nextBlock},
          {"next_region", nextRegion},
          {"next_use", nextUse},
          {"iterate_array", iterateArray},
          {"walk", walkOps}};
}

} // namespace shapetools
