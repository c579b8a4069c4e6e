#include "python/rule_call.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

namespace shapetools {

std::pair<Block *, Operation *> placeOfPoint(nb::handle object) {
  auto &point = require<py::PyInsertionPoint>(object, "an insertion point");
  if (auto &anchor = point.getRefOperation()) {
    Operation *op = unwrap((*anchor)->get());
    return {op->getBlock(), op};
  }
  return {unwrap(point.getBlock().get()), nullptr};
}

Values replacementOf(nb::handle object) {
  if (auto *value = as<py::PyValue>(object))
    return {unwrap(value->get())};
  if (as<py::PyOperationBase>(object)) {
    Operation *op = from<Operation *>(object);
    if (!op->getBlock())
      throw UsageError("the replacement '", op->getName(),
                       "' is not in a block");
    return {op->result_begin(), op->result_end()};
  }
  if (!isList(object))
    reject(object, "a value, an op, a list of values or None as replacement");
  return from<Values>(object);
}

std::vector<OpFoldResult> foldResultsOf(nb::handle object, Operation *root) {
  auto resultOf = [&](nb::handle item) -> OpFoldResult {
    if (auto *attribute = as<py::PyAttribute>(item)) {
      if (unwrap(attribute->get()).getContext() != root->getContext())
        throw UsageError("the folded attribute belongs to another context");
      return unwrap(attribute->get());
    }
    if (!as<py::PyValue>(item) && !as<py::PyOperationBase>(item))
      reject(item, "a value, an attribute, a list of them, the op or None");
    return from<Value>(item);
  };
  if (as<py::PyOperationBase>(object) && from<Operation *>(object) == root)
    return {};
  std::vector<OpFoldResult> results;
  if (as<py::PyAttribute>(object) || nb::isinstance<nb::str>(object) ||
      !nb::isinstance<nb::iterable>(object))
    results.push_back(resultOf(object));
  else
    for (nb::handle item : object)
      results.push_back(resultOf(item));
  if (results.empty())
    throw UsageError(
        "the fold has no values; return None to decline, or the op "
        "after an edit in place");
  // As in C++, the op's only result also means a fold in place.
  if (root->getNumResults() == 1 && results.size() == 1 &&
      results[0] == OpFoldResult(root->getResult(0)))
    results.clear();
  return results;
}

nb::object callBefore(Edits &edits, Operation *op,
                      function_ref<nb::object()> call) {
  RootHandles &handles = edits.handles;
  handles.pointAt(op);
  std::vector<ContextEntry> &stack = ContextEntry::getStack();
  size_t depth = edits.frame = stack.size();
  stack.emplace_back(ContextEntry::FrameKind::InsertionPoint,
                     handles.context->getObject(), handles.point,
                     handles.location);
  UnknownOps tolerated(edits.reconfigurable, UnknownOps::Tolerated);
  auto leave = llvm::scope_exit([&] {
    while (stack.size() > depth)
      stack.pop_back();
  });
  return call();
}

nb::object callRule(Edits &edits, CheckedRewriter &editor,
                    function_ref<nb::object(nb::handle)> call) {
  edits.built.clear();
  edits.announced.clear();
  edits.hasMovedOps = false;
  return callBefore(edits, editor.root, [&] {
    edits.editor = &editor;
    llvm::SaveAndRestore running(Edits::running, &edits);
    auto leave = llvm::scope_exit([&] {
      edits.editor = nullptr;
      edits.insertionPoints.clear();
      edits.chosenPoint.reset();
    });
    return call(edits.handles.view);
  });
}

void releaseDiscarded(Edits &edits) {
  for (py::PyOperationRef &op : edits.built)
    if (op->isAttached())
      op->setInvalid();
}

void releaseRoot(Edits &edits, bool isErased) {
  if (isErased)
    (*edits.handles.op)->setInvalid();
  edits.handles.op.reset();
}

void pollSignals() {
  if (PyErr_CheckSignals() < 0)
    throw nb::python_error();
}

static nb::object exceptionObjectOf(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::python_error &error) {
    // Before Python 3.12, the value may be no more than the message so far.
    PyObject *type = nb::borrow(error.type()).release().ptr();
    PyObject *value = nb::borrow(error.value()).release().ptr();
    PyObject *traceback = error.traceback().release().ptr();
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
      PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return nb::steal(value);
  } catch (const UsageError &error) {
    return usageErrorOf(error);
  } catch (const std::exception &error) {
    return usageErrorOf(UsageError(error.what()));
  }
}

void reportFailure(nb::handle onError, std::exception_ptr thrown) {
  try {
    onError(exceptionObjectOf(thrown));
  } catch (nb::python_error &error) {
    error.discard_as_unraisable("while a failed rewrite was described");
  }
}

Observer observerOf(nb::object monitor) {
  return {
      [=](const std::string &rule, Operation *op) {
        return nb::cast<bool>(monitor.attr("begin")(
            rule, toPython(op->getLoc()), op->getName().getStringRef().str()));
      },
      [=](bool applied, const std::string &reason) {
        monitor.attr("end")(applied, toPython(reason));
      },
      [=](const std::string &rule, Operation *op, const std::string &reason) {
        monitor.attr("undone")(rule, toPython(op->getLoc()),
                               op->getName().getStringRef().str(),
                               toPython(reason));
      },
      as<Snapshot>(monitor.attr("snapshot")),
      [=](Operation *op) {
        monitor.attr("folded")(toPython(op->getLoc()),
                               op->getName().getStringRef().str());
      }};
}

} // namespace shapetools
