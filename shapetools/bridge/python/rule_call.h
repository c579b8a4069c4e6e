// Calling a Python rule: the handles that it is given, and what it gives back.
#pragma once

#include "python/convert.h"

#include "greedy/driver.h"

#include "llvm/ADT/ScopeExit.h"

namespace shapetools {

/// What a rule is given. Making these objects would be a good part of a call,
/// so each serves again if it still fits and the rule has not kept it.
struct RootHandles {
  void pointAt(Operation *root) {
    // They hold no more than this, so they fit a new op at the old address.
    bool sameBlock = root->getBlock() == block && root->getParentOp() == parent;
    if (!op || unwrap((*op)->get()) != root || root->getName() != name) {
      if (!context)
        context.emplace(refOf(root->getContext()));
      op.emplace(py::PyOperation::forOperation(*context, wrap(root)));
      view = root->getName() == name ? viewOf(*op, view.type()) : viewOf(*op);
      name = root->getName();
    }
    if (!root->getBlock())
      point = nb::object();
    else if (!isOursAlone(point))
      point = nb::cast(py::PyInsertionPoint(*op));
    else if (sameBlock)
      nb::inst_ptr<py::PyInsertionPoint>(point)->getRefOperation().emplace(*op);
    else
      reassign(*nb::inst_ptr<py::PyInsertionPoint>(point), *op);
    block = root->getBlock();
    parent = root->getParentOp();

    if (!isOursAlone(location)) {
      location = toPython(root->getLoc());
      return;
    }
    reassign(*nb::inst_ptr<py::PyLocation>(location), *context,
             wrap(root->getLoc()));
  }

  static bool isOursAlone(nb::handle object) {
    return object && Py_REFCNT(object.ptr()) == 1;
  }

  std::optional<py::PyMlirContextRef> context;
  std::optional<py::PyOperationRef> op;
  nb::object view, point, location;
  std::optional<OperationName> name;
  Block *block = nullptr;
  Operation *parent = nullptr;
};

/// The native half of a Rewriter. It works only while its pattern runs.
struct Edits {
  /// Those of the rule that is running on this thread.
  static inline thread_local Edits *running = nullptr;
  CheckedRewriter *editor = nullptr;
  std::vector<nb::object> insertionPoints;
  RootHandles handles;
  MLIRContext *reconfigurable = nullptr;
  /// Where on the bindings' stack the rule's own insertion point is.
  size_t frame = 0;
  nb::object chosenPoint, failedNative;
  /// What the shape analysis keeps for the length of the run.
  nb::object analysis = nb::none();
  /// The handle of each type that a rule has read off a value in this run.
  DenseMap<Type, nb::object> types;
  /// What the preconditions know of this call: the handles of the ops that it
  /// has built, the ops that it has given to `modify`, and whether it moved
  /// any.
  std::vector<py::PyOperationRef> built;
  SmallPtrSet<Operation *, 8> announced;
  bool hasMovedOps = false;

  /// Has the builders insert at `point` for the rest of the rule.
  void moveTo(nb::object point) {
    ContextEntry::getStack()[frame] =
        ContextEntry(ContextEntry::FrameKind::InsertionPoint,
                     handles.context->getObject(), point, handles.location);
    chosenPoint = std::move(point);
  }

  template <typename Kind = CheckedRewriter> Kind &active() {
    if (!editor)
      throw UsageError("a rewriter works only while its pattern is running");
    return static_cast<Kind &>(*editor);
  }

  /// An insertion point holds its op's block, and asserts that it still is.
  void followMoves() {
    hasMovedOps = true;
    auto follow = [](py::PyInsertionPoint *point) {
      if (!point || !point->getRefOperation())
        return;
      py::PyOperationRef anchor = *point->getRefOperation();
      reassign(*point, anchor);
    };
    for (ContextEntry &frame : ContextEntry::getStack())
      follow(frame.getInsertionPoint());
    handles.block = nullptr; // Its point may be in another block now.
    for (nb::handle point : insertionPoints)
      follow(as<py::PyInsertionPoint>(point));
  }
};

/// A method of an editor, as one of `Edits`.
template <typename Kind, typename Result, typename... Parameters>
auto edit(Result (Kind::*method)(Parameters...), bool moves = false) {
  return [=](Edits &edits, nb::args arguments) {
    nb::object result = callConverted<Parameters...>(
        [&](auto... values) {
          return (edits.active<Kind>().*method)(std::move(values)...);
        },
        arguments, std::index_sequence_for<Parameters...>());
    if (moves)
      edits.followMoves();
    return result;
  };
}

inline bool isList(nb::handle object) {
  return !nb::isinstance<nb::str>(object) && !as<py::PyValue>(object) &&
         !as<py::PyBlock>(object) && nb::isinstance<nb::iterable>(object);
}

template <typename Range> nb::object listOfHandles(Range range) {
  nb::list list;
  for (auto item : range)
    list.append(toPython(item));
  return list;
}

/// Runs `call` with a context and a location, but no place to build.
template <typename Call> auto callAt(Location location, Call call) {
  std::vector<ContextEntry> &stack = ContextEntry::getStack();
  size_t depth = stack.size();
  stack.emplace_back(ContextEntry::FrameKind::Location,
                     refOf(location.getContext()).getObject(), nb::object(),
                     toPython(location));
  auto leave = llvm::scope_exit([&] {
    while (stack.size() > depth)
      stack.pop_back();
  });
  return call();
}

/// Where an InsertionPoint inserts: before `anchor`, or at the end of `block`.
std::pair<Block *, Operation *> placeOfPoint(nb::handle object);

Values replacementOf(nb::handle object);
std::vector<OpFoldResult> foldResultsOf(nb::handle object, Operation *root);

/// Runs `call` with the official builders set to insert before `op`.
nb::object callBefore(Edits &edits, Operation *op,
                      function_ref<nb::object()> call);

/// The same for a rule, whose rewriter works meanwhile. It is given the root.
nb::object callRule(Edits &edits, CheckedRewriter &editor,
                    function_ref<nb::object(nb::handle)> call);

/// After a rule has applied, so that a kept handle raises if its op is gone.
void releaseRoot(Edits &edits, bool isErased);

/// The same for the ops that a rule has built in vain.
void releaseDiscarded(Edits &edits);

/// None always holds.
Prefilter prefilterOf(nb::handle object);

void pollSignals();
/// Hands the exception that ends a run to `onError`.
void reportFailure(nb::handle onError, std::exception_ptr thrown);
Observer observerOf(nb::object monitor);

} // namespace shapetools
