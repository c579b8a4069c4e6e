#include "python/natives.h"

namespace shapetools {
namespace {

struct PythonNative {
  /// Takes the rewriter and the arguments. For a constraint it gives whether
  /// that holds, and then the results or else the reason.
  nb::object call;
  std::vector<int> resultKinds;
  nb::object described;
};

nb::object argumentOf(PDLValue argument) {
  switch (argument.getKind()) {
  case PDLValue::Kind::Attribute:
    return toPython(argument.cast<Attribute>());
  case PDLValue::Kind::Operation:
    return toPython(argument.cast<Operation *>());
  case PDLValue::Kind::Type:
    return toPython(argument.cast<Type>());
  case PDLValue::Kind::TypeRange:
    return listOfHandles(argument.cast<TypeRange>());
  case PDLValue::Kind::Value:
    return toPython(argument.cast<Value>());
  case PDLValue::Kind::ValueRange:
    return listOfHandles(argument.cast<ValueRange>());
  }
  return nb::none();
}

nb::object callNative(const PythonNative &native, nb::handle rewriter,
                      ArrayRef<PDLValue> arguments) {
  SmallVector<nb::object, 6> objects;
  SmallVector<PyObject *, 6> pointers{rewriter.ptr()};
  for (PDLValue argument : arguments)
    pointers.push_back(objects.emplace_back(argumentOf(argument)).ptr());
  PyObject *returned = PyObject_Vectorcall(native.call.ptr(), pointers.data(),
                                           pointers.size(), nullptr);
  if (!returned)
    throw nb::python_error();
  return nb::steal(returned);
}

PdlResult resultOf(nb::handle object, PDLValue::Kind kind, Operation *root) {
  auto own = [&](auto handle) {
    if (handle.getContext() != root->getContext())
      throw UsageError("it returned something from another context");
    return handle;
  };
  auto requireInBlock = [&](Block *block) {
    if (!block || !block->getParentOp())
      throw UsageError(
          "it returned an op, or a value of one, that is not in the IR");
  };
  auto placed = [&](Value value) {
    return requireInBlock(value.getParentBlock()), own(value);
  };
  bool isRange =
      kind == PDLValue::Kind::TypeRange || kind == PDLValue::Kind::ValueRange;
  if (isRange && !isList(object))
    reject(object, kind == PDLValue::Kind::TypeRange ? "a list of types"
                                                     : "a list of values");
  switch (kind) {
  case PDLValue::Kind::Attribute:
    return own(unwrap(require<py::PyAttribute>(object, "an attribute").get()));
  case PDLValue::Kind::Operation: {
    Operation *op = from<Operation *>(object);
    requireInBlock(op->getBlock());
    own(op->getLoc());
    return op;
  }
  case PDLValue::Kind::Type:
    return own(from<Type>(object));
  case PDLValue::Kind::TypeRange: {
    auto types = from<Types>(object);
    llvm::for_each(types, own);
    return types;
  }
  case PDLValue::Kind::Value:
    return placed(from<Value>(object));
  case PDLValue::Kind::ValueRange:
    break;
  }
  auto values = from<Values>(object);
  llvm::for_each(values, placed);
  return values;
}

/// One result stands by itself, and several are a tuple.
void readResults(const PythonNative &native, nb::handle returned,
                 Operation *root, NativeCalls::Results &results) {
  size_t count = native.resultKinds.size();
  if (count == 0 && !returned.is_none())
    reject(returned, "None");
  bool isSequence =
      nb::isinstance<nb::tuple>(returned) || nb::isinstance<nb::list>(returned);
  if (count > 1 && (!isSequence || nb::len(returned) != count))
    reject(returned, concat("a tuple of ", count, " results").c_str());
  for (auto [position, kind] : llvm::enumerate(native.resultKinds))
    results.push_back(resultOf(count == 1 ? nb::borrow(returned)
                                          : nb::object(returned[position]),
                               static_cast<PDLValue::Kind>(kind), root));
}

/// Has a failure in `body` put down to the native.
template <typename Body>
auto blaming(const PythonNative &native, Edits &edits, Body body) {
  try {
    return body();
  } catch (...) {
    edits.failedNative = native.described;
    throw;
  }
}

} // namespace

std::optional<PdlSource> pdlSourceOf(nb::handle pdl) {
  if (pdl.is_none())
    return std::nullopt;
  PdlSource source{field<std::string>(pdl, "text"), {}};
  for (nb::handle native : pdl.attr("natives"))
    source.natives.emplace_back(from<std::string>(native.attr("pdl_name")),
                                from<bool>(native.attr("is_constraint")));
  return source;
}

NativeCalls nativeCallsOf(nb::handle pdl, nb::handle rewriter, Edits &edits) {
  if (pdl.is_none())
    return {};
  std::vector<PythonNative> natives;
  for (nb::handle native : pdl.attr("natives"))
    natives.push_back({native.attr("call"),
                       from<std::vector<int>>(native.attr("result_kinds")),
                       nb::borrow(native)});

  NativeCalls calls;
  calls.constraint = [natives, &edits](size_t number, Operation *root,
                                       ArrayRef<PDLValue> arguments,
                                       NativeCalls::Results &results,
                                       std::string &reason) {
    const PythonNative &native = natives[number];
    return blaming(native, edits, [&] {
      nb::object returned = callAt(root->getLoc(), [&] {
        return callNative(native, nb::none(), arguments);
      });
      bool holds = from<bool>(returned[0]);
      if (holds)
        readResults(native, nb::object(returned[1]), root, results);
      else
        reason = from<std::string>(returned[1]);
      return holds;
    });
  };
  calls.rewrite = [natives, rewriter = nb::borrow(rewriter),
                   &edits](size_t number, CheckedRewriter &editor,
                           BuildPlace &place, ArrayRef<PDLValue> arguments,
                           NativeCalls::Results &results) {
    const PythonNative &native = natives[number];
    blaming(native, edits, [&] {
      nb::object returned = callRule(edits, editor, [&](nb::handle) {
        if (place.anchor != editor.root)
          edits.moveTo(
              place.anchor
                  ? nb::cast(py::PyInsertionPoint(refOf(place.anchor)))
                  : nb::cast(py::PyInsertionPoint(refOf(place.block))));
        nb::object returned = callNative(native, rewriter, arguments);
        if (edits.chosenPoint)
          std::tie(place.block, place.anchor) = placeOfPoint(edits.chosenPoint);
        return returned;
      });
      if (editor.declined)
        throw UsageError(
            "it declined (\"", *editor.declined,
            "\"), which only a constraint can: by now the pattern has matched");
      readResults(native, returned, editor.root, results);
    });
  };
  return calls;
}

} // namespace shapetools
