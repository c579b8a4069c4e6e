#include "convert.h"

#include "../core/driver.h"
#include "llvm/ADT/ScopeExit.h"

namespace shapetools {
namespace {

using Frame = py::PyThreadContextEntry;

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
      view = viewOf(*op);
      name = root->getName();
    }
    if (sameBlock && isOursAlone(point))
      nb::inst_ptr<py::PyInsertionPoint>(point)->getRefOperation().emplace(*op);
    else
      point = nb::cast(py::PyInsertionPoint(*op));
    block = root->getBlock();
    parent = root->getParentOp();

    if (!isOursAlone(location)) {
      location = toPython(root->getLoc());
      return;
    }
    auto *reused = nb::inst_ptr<py::PyLocation>(location);
    std::destroy_at(reused); // It cannot be assigned to.
    new (reused) py::PyLocation(*context, wrap(root->getLoc()));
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
  Transaction *transaction = nullptr;
  std::vector<nb::object> insertionPoints;
  RootHandles handles;
  MLIRContext *reconfigurable = nullptr;

  Transaction &active() {
    if (!transaction)
      throw Mistake("a rewriter works only while its pattern is running");
    return *transaction;
  }

  /// An insertion point holds its op's block, and asserts that it still is.
  void followMoves() {
    auto follow = [](py::PyInsertionPoint *point) {
      if (!point || !point->getRefOperation())
        return;
      py::PyOperationRef anchor = *point->getRefOperation();
      std::destroy_at(point); // It cannot be assigned to.
      new (point) py::PyInsertionPoint(anchor);
    };
    for (Frame &frame : Frame::getStack())
      follow(frame.getInsertionPoint());
    handles.block = nullptr; // Its point may be in another block now.
    for (nb::handle point : insertionPoints)
      follow(as<py::PyInsertionPoint>(point));
  }
};

/// Where an InsertionPoint inserts: before `anchor`, or at the end of `block`.
std::pair<Block *, Operation *> placeOfPoint(nb::handle object) {
  auto &point = require<py::PyInsertionPoint>(object, "an insertion point");
  if (auto &anchor = point.getRefOperation()) {
    Operation *op = unwrap((*anchor)->get());
    return {op->getBlock(), op};
  }
  return {unwrap(point.getBlock().get()), nullptr};
}

template <typename Result, typename... Parameters>
auto edit(Result (Transaction::*method)(Parameters...), bool moves = false) {
  return [=](Edits &edits, nb::args arguments) {
    nb::object result = callConverted<Parameters...>(
        [&](auto... values) {
          return (edits.active().*method)(std::move(values)...);
        },
        arguments, std::index_sequence_for<Parameters...>());
    if (moves)
      edits.followMoves();
    return result;
  };
}

Block *optionalBlock(nb::handle object) {
  return object.is_none() ? nullptr : from<Block *>(object);
}

Values replacementOf(nb::handle object) {
  if (auto *value = as<py::PyValue>(object))
    return {unwrap(value->get())};
  if (as<py::PyOperationBase>(object)) {
    Operation *op = from<Operation *>(object);
    if (!op->getBlock())
      throw Mistake("the replacement '", op->getName(), "' is not in a block");
    return {op->result_begin(), op->result_end()};
  }
  if (nb::isinstance<nb::str>(object) || !nb::isinstance<nb::iterable>(object))
    reject(object, "a value, an op, a list of values or None as replacement");
  return from<Values>(object);
}

std::vector<OpFoldResult> foldResultsOf(nb::handle object, Operation *root) {
  auto resultOf = [&](nb::handle item) -> OpFoldResult {
    if (auto *attribute = as<py::PyAttribute>(item)) {
      if (unwrap(attribute->get()).getContext() != root->getContext())
        throw Mistake("the folded attribute belongs to another context");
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
    throw Mistake("the fold has no values; return None to decline, or the op "
                  "after an edit in place");
  // As in C++, the op's only result also means a fold in place.
  if (root->getNumResults() == 1 && results.size() == 1 &&
      results[0] == OpFoldResult(root->getResult(0)))
    results.clear();
  return results;
}

/// Calls `function` with the official builders set to insert before the root.
bool callRule(nb::handle function, bool isFolder, nb::handle rewriter,
              Edits &edits, Transaction &transaction) {
  Operation *root = transaction.root;
  RootHandles &handles = edits.handles;
  handles.pointAt(root);
  py::PyOperationRef op = *handles.op;
  nb::handle view = handles.view;
  std::vector<Frame> &stack = Frame::getStack();
  size_t depth = stack.size();
  stack.emplace_back(Frame::FrameKind::InsertionPoint,
                     handles.context->getObject(), handles.point,
                     handles.location);
  edits.transaction = &transaction;

  Block *block = root->getBlock();
  Operation *next = root->getNextNode();
  bool detached = false;
  nb::object returned;
  {
    UnknownOps tolerated(edits.reconfigurable, UnknownOps::Tolerated);
    auto leave = llvm::scope_exit([&] {
      edits.transaction = nullptr;
      edits.insertionPoints.clear();
      while (stack.size() > depth)
        stack.pop_back();
      transaction.rootDestroyed = wasDestroyed(*op.get());
      // Left detached, the op would be freed with its handle.
      detached = !transaction.rootDestroyed && !op->isAttached();
      if (detached) {
        block->getOperations().insert(next ? next->getIterator() : block->end(),
                                      root);
        op->setAttached();
      }
    });
    returned = isFolder ? function(view) : function(view, rewriter);
  }
  if (transaction.rootDestroyed || detached)
    throw Mistake("the op was erased behind the rewriter's back; use "
                  "rewriter.erase(op)");

  bool applied;
  if (returned.is_none())
    applied = isFolder ? transaction.finishFold(std::nullopt)
                       : transaction.finishPattern(std::nullopt);
  else
    applied = isFolder ? transaction.finishFold(foldResultsOf(returned, root))
                       : transaction.finishPattern(replacementOf(returned));
  if (applied)
    handles.op.reset();
  // A handle that was kept then raises, and does not read freed memory.
  if (applied && transaction.isErased(root))
    op->setInvalid();
  return applied;
}

nb::object exceptionObjectOf(std::exception_ptr thrown) {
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
  } catch (const std::exception &error) {
    return usageErrorOf(error);
  }
}

Observer observerOf(nb::object monitor) {
  return {[=](const std::string &rule, Operation *op) {
            return nb::cast<bool>(
                monitor.attr("begin")(rule, toPython(op->getLoc()),
                                      op->getName().getStringRef().str()));
          },
          [=](bool applied, const std::string &reason) {
            monitor.attr("end")(applied, toPython(reason));
          },
          as<Snapshot>(monitor.attr("snapshot"))};
}

/// Rules compiled for one context, which it keeps alive.
struct PythonDriver {
  PythonDriver(nb::handle context, nb::list rules, UpstreamSelection selection)
      : context(nb::borrow(context)) {
    std::vector<PythonRule> specs;
    for (nb::handle rule : rules) {
      functions.emplace_back(rule[0], from<bool>(rule[5]));
      specs.push_back({from<std::string>(rule[1]), from<std::string>(rule[2]),
                       from<std::optional<std::vector<std::string>>>(rule[3]),
                       from<int>(rule[4]), from<bool>(rule[5]),
                       from<bool>(rule[6])});
    }
    driver.emplace(from<MLIRContext *>(context), std::move(specs),
                   std::move(selection));
  }

  nb::dict run(nb::handle scope, nb::dict given, nb::handle rewriter,
               Edits &edits, nb::callable onError, nb::object monitor) {
    RunOptions options;
    options.walk = from<bool>(given["walk"]);
    options.topDown = from<bool>(given["top_down"]);
    options.cseConstants = from<bool>(given["cse_constants"]);
    options.foldRemarks = from<bool>(given["fold_remarks"]);
    options.regionSimplification = from<int>(given["region_simplification"]);
    options.maxIterations = from<int64_t>(given["max_iterations"]);
    options.maxRewrites = from<int64_t>(given["max_rewrites"]);
    options.call = [&](size_t rule, Transaction &transaction) {
      auto &[function, isFolder] = functions[rule];
      return callRule(function, isFolder, rewriter, edits, transaction);
    };
    options.poll = [] {
      if (PyErr_CheckSignals() < 0)
        throw nb::python_error();
    };
    options.fail = [&](std::exception_ptr thrown) {
      try {
        onError(exceptionObjectOf(thrown));
      } catch (nb::python_error &error) {
        error.discard_as_unraisable("while a failed rewrite was described");
      }
    };
    if (!monitor.is_none())
      options.observer = observerOf(monitor);

    if (mayReconfigureContexts())
      edits.reconfigurable = from<MLIRContext *>(context);
    UnknownOps refused(edits.reconfigurable, UnknownOps::Refused);
    RunResult result = driver->run(from<Operation *>(scope), options);
    nb::list counts;
    for (auto &[rule, name, count] : result.counts)
      counts.append(nb::make_tuple(rule, name, count.tried, count.applied,
                                   count.seconds));
    nb::dict report;
    report["counts"] = counts;
    report["converged"] = result.converged;
    report["changed"] = result.changed;
    report["symbol_editors"] = result.symbolEditors;
    report["culprits"] = result.culprits;
    report["location"] =
        result.location ? toPython(*result.location) : nb::none();
    report["op_name"] = toPython(result.opName);
    report["op_text"] = toPython(result.opText);
    return report;
  }

  nb::object context;
  std::vector<std::pair<nb::object, bool>> functions;
  std::optional<Driver> driver;
};

void bindEdits(nb::module_ &module) {
  nb::class_<Edits>(module, "Edits")
      .def(nb::init<>())
      .def("decline",
           [](Edits &edits, std::string reason) {
             edits.active().decline(std::move(reason));
           })
      .def("replace",
           [](Edits &edits, nb::args given) {
             edits.active().replace(from<Operation *>(given[0]),
                                    replacementOf(given[1]));
           })
      .def("erased_terminator", edit(&Transaction::erasedTerminator))
      .def("erase", edit(&Transaction::erase))
      .def("erase_block", edit(&Transaction::eraseBlock))
      .def("modify", edit(&Transaction::modify))
      .def("set_operands", edit(&Transaction::setOperands))
      .def("replace_uses", edit(&Transaction::replaceUses))
      .def("fold_new", edit(&Transaction::foldNew))
      .def("split_block", edit(&Transaction::splitBlock, /*moves=*/true))
      .def("add_symbol", edit(&Transaction::addSymbol, /*moves=*/true))
      .def("watch",
           [](Edits &edits, nb::object point) {
             auto [block, anchor] = placeOfPoint(point);
             edits.active().watch(block, anchor);
             edits.insertionPoints.push_back(point);
           })
      .def("clone",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[3]);
             return toPython(edits.active().clone(
                 from<Operation *>(given[0]),
                 from<std::optional<Values>>(given[1]),
                 from<std::optional<Types>>(given[2]), block, anchor));
           })
      .def("move",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[1]);
             edits.active().moveOp(from<Operation *>(given[0]), block, anchor);
             edits.followMoves();
           })
      .def("inline_block",
           [](Edits &edits, nb::args given) {
             auto [block, anchor] = placeOfPoint(given[1]);
             edits.active().inlineBlock(from<Block *>(given[0]), block, anchor,
                                        from<Values>(given[2]));
             edits.followMoves();
           })
      .def("create_block",
           [](Edits &edits, nb::args given) {
             return toPython(edits.active().createBlock(
                 from<Region *>(given[0]), optionalBlock(given[1]),
                 from<Types>(given[2])));
           })
      .def("move_block", [](Edits &edits, nb::args given) {
        edits.active().moveBlock(from<Block *>(given[0]),
                                 from<Region *>(given[1]),
                                 optionalBlock(given[2]));
      });
}

} // namespace

void bindRewriting(nb::module_ &module) {
  using namespace nb::literals;
  bindEdits(module);

  nb::class_<PythonDriver>(module, "Driver")
      .def("__init__",
           [](PythonDriver *self, nb::handle context, nb::list rules,
              bool allPatterns, bool allFolders, std::set<std::string> on,
              std::set<std::string> off) {
             new (self) PythonDriver(context, rules,
                                     {allPatterns, allFolders, on, off});
           })
      .def("turned_off",
           [](PythonDriver &self) { return self.driver->turnedOff; })
      .def("run", &PythonDriver::run, "scope"_a, "options"_a, "rewriter"_a,
           "edits"_a, "on_error"_a, "monitor"_a.none());

  nb::class_<Snapshot>(module, "Snapshot")
      .def(nb::init<bool>())
      .def("start", [](Snapshot &self,
                       nb::handle op) { self.start(from<Operation *>(op)); })
      .def("has_heard_anything", &Snapshot::hasHeardAnything)
      .def("verify", [](Snapshot &self) { return toPython(self.verify()); })
      .def("update", [](Snapshot &self) {
        Snapshot::Changes changes = self.update();
        nb::list lines;
        for (auto &[before, after] : changes.lines)
          lines.append(nb::make_tuple(toPython(before), toPython(after)));
        return nb::make_tuple(changes.any, lines,
                              toPython(changes.unannounced));
      });

  module.def("is_being_rewritten", converted(isBeingRewritten));
  module.def("observe_stock_passes", [](nb::args given) {
    std::optional<Observer> observer;
    if (!given[1].is_none()) {
      // The monitor keeps its own errors, so only Ctrl-C can get this far.
      Observer raw = observerOf(given[1]);
      auto quietly = [](auto callback) {
        return [=](auto... arguments) {
          try {
            return callback(arguments...);
          } catch (const nb::python_error &) {
            PyErr_SetInterrupt();
            return decltype(callback(arguments...))();
          }
        };
      };
      observer = {quietly(raw.begin), quietly(raw.end), raw.snapshot};
    }
    observeStockPasses(from<MLIRContext *>(given[0]), observer);
  });
}

} // namespace shapetools
