"""Checks in front of the official calls that would abort, read freed memory or truncate.

A check here takes the call's arguments and raises. One that is named by a string is in
bridge/python/preconditions*.cpp. A call that passes goes on to the bindings.
"""

import atexit
import functools
import importlib
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mlir import ir, passmanager, rewrite

from shapetools.bridge import native
from shapetools.errors import OutOfRange, UsageError
from shapetools.system.fork import Crash, in_a_fork

Check = str | Callable[..., object]
_MAX_AFFINE_INPUTS = 2**24


def _in_range(what: str, index: int, count: int, of: object) -> None:
    if not 0 <= index < count:
        hint = "; a negative one does not count from the end" if index < 0 else ""
        raise OutOfRange(f"{what} {index} is out of range for {of}{hint}")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise UsageError(message)


# Types


def _dimension(self: Any, dim: int) -> None:
    if self.has_rank and not 0 <= dim < self.rank:
        _in_range("dimension", dim, self.rank, self)


def _tuple_position(self: Any, pos: int) -> None:
    _in_range("position", pos, self.num_types, self)


def _layout(shape: Any, element_type: Any, layout: Any = None, *_: Any, **__: Any) -> None:
    if isinstance(layout, ir.Attribute) and not native.is_memref_layout(layout):
        raise UsageError(f"{layout} is no layout of a memref; a memory space is the next argument")


def _as_checked(cls: Any) -> Check:
    """For `get_unchecked`, which aborts where `get` raises."""

    def check(*arguments: Any, context: Any = None, **keywords: Any) -> None:
        given = [*arguments, *keywords.values()]
        for type in (one for one in given if isinstance(one, ir.Type)):
            with ir.Location.unknown(type.context):
                cls.get(*(one for one in arguments if not isinstance(one, ir.Context)), **keywords)

    return check


def _known_dialect(dialect_namespace: str, buffer: Any, *rest: Any, **keywords: Any) -> None:
    is_name = re.fullmatch(r"[a-zA-Z_][\w$]*", dialect_namespace, re.ASCII)
    _require(is_name, f"'{dialect_namespace}' is no name of a dialect")
    contexts = [one for one in (*rest, *keywords.values()) if isinstance(one, ir.Context)]
    context = contexts[0] if contexts else ir.Context.current
    if context and not context.allow_unregistered_dialects:
        try:
            context.get_dialect_descriptor(dialect_namespace)
        except ValueError:
            raise UsageError(
                f"the dialect '{dialect_namespace}' is unknown; set allow_unregistered_dialects"
            ) from None


# Attributes and locations


def _element(self: Any, index: int) -> None:
    if index < 0:  # The bindings check the other end.
        _in_range("index", index, len(self), f"an array of {len(self)}")


def _dense(*arguments: Any, **keywords: Any) -> None:
    """`get(attrs, type)` and `get(array, signless, type, shape)`."""
    given = [*arguments, *keywords.values()]
    source = arguments[0] if arguments else keywords.get("attrs", keywords.get("array"))
    type = next((one.maybe_downcast() for one in given if isinstance(one, ir.Type)), None)
    shape = arguments[3] if len(arguments) > 3 else keywords.get("shape")
    _require(min(shape or [0]) >= 0, f"the shape {shape} of a constant is not static")
    element = type
    if isinstance(type, ir.ShapedType):
        _require(type.has_static_shape, f"a constant cannot be of the dynamic type {type}")
        element = type.element_type
    if isinstance(source, list):
        if isinstance(type, ir.ShapedType) and len(source) not in (1, math.prod(type.shape)):
            raise UsageError(f"{len(source)} elements do not make a {type}")
        for one in (one for one in source if isinstance(one, ir.Attribute)):
            is_scalar = isinstance(one.maybe_downcast(), _DENSE_ELEMENTS)
            _require(is_scalar, f"{one} is no number or string, which the elements have to be")
            is_string = isinstance(one.maybe_downcast(), ir.StringAttr)
            _require(type is not None or not is_string, "strings need a `type` for their tensor")
    elif element is not None:
        is_number = isinstance(element, _NUMERIC_TYPES)
        _require(is_number, f"an array cannot hold elements of {element}")
        counts = shape or getattr(type, "shape", None)
        _array_fits(source, element, math.prod(counts) if counts else None)


def _array_fits(array: Any, element: Any, count: int | None) -> None:
    """The bindings take the array's bytes as they are. For a view as or of bytes, that is meant."""
    try:
        view = memoryview(array)
    except (TypeError, ValueError):
        return  # The bindings say so themselves.
    width = getattr(element, "width", 64 if isinstance(element, ir.IndexType) else None)
    is_of_bytes = view.itemsize == 1 or width == 8
    if width in (None, 1) or (is_of_bytes and count not in (None, math.prod(view.shape or ()))):
        return
    kind = _FLOAT_FORMATS.get(view.format.lstrip("<=@"))
    fits = kind == str(element) if kind else view.itemsize == math.ceil(width / 8)
    items = kind or f"{8 * view.itemsize}-bit items"
    _require(fits, f"the bytes of an array of {items} would be read as {element}; use astype first")
    if width < 8 and isinstance(element, ir.IntegerType):
        for byte in set(view.tobytes()):
            _require(byte < 2**width or byte >= 256 - 2 ** (width - 1), f"{byte} is no {element}")


_FLOAT_FORMATS = {"e": "f16", "f": "f32", "d": "f64"}
_DENSE_ELEMENTS = (ir.IntegerAttr, ir.BoolAttr, ir.FloatAttr, ir.StringAttr)
_NUMERIC_TYPES = (ir.IntegerType, ir.IndexType, ir.FloatType, ir.ComplexType)


def _resource(array: Any, name: Any, type: Any, alignment: Any = None, *_: Any, **__: Any) -> None:
    view = memoryview(array)
    _require(view.ndim or alignment, "an array of rank 0 needs an `alignment`")
    _require(alignment is None or alignment.bit_count() == 1, "an alignment is a power of two")


def _location_of_kind(kind: str) -> Check:
    def check(self: Any) -> None:
        if not getattr(self, f"is_a_{kind}")():
            raise UsageError(f"{self} is no {kind} location; ask is_a_{kind}() first")

    return check


def _location_attribute(attribute: Any, context: Any = None) -> None:
    _require(str(attribute).startswith("loc("), f"{attribute} is no location")


# Affine maps


def _count(*counts: int) -> None:
    for count in counts:
        if not 0 <= count <= _MAX_AFFINE_INPUTS:
            raise OutOfRange(f"{count} is out of range for the inputs of an affine map")


def _inputs_cover(expressions: Iterable[Any], dims: int, symbols: int) -> None:
    _count(dims, symbols)
    needed = native.inputs_needed(expressions)
    if needed[0] > dims or needed[1] > symbols:
        raise OutOfRange(
            f"the expressions need {needed[0]} dimension(s) and {needed[1]} symbol(s),"
            f" but there are {dims} and {symbols}"
        )


def _position(position: int, context: Any = None) -> None:
    _count(position)


def _map(dim_count: int, symbol_count: int, exprs: Any, context: Any = None) -> None:
    _inputs_cover(exprs, dim_count, symbol_count)


def _set(num_dims: int, num_symbols: int, exprs: Any = (), *_: Any, **__: Any) -> None:
    _inputs_cover(exprs if isinstance(exprs, list) else (), num_dims, num_symbols)


def _identity(n_dims: int, context: Any = None) -> None:
    _count(n_dims)


def _minor_identity(n_dims: int, n_results: int, context: Any = None) -> None:
    _count(n_dims, n_results)
    _require(n_results <= n_dims, f"{n_dims} dimensions cannot give {n_results} results")


def _permutation(permutation: Sequence[int], context: Any = None) -> None:
    _require(len(permutation), "a permutation cannot be empty; use AffineMap.get_empty()")


def _submap(self: Any, n_results: int) -> None:
    _require(n_results > 0, f"a submap cannot have {n_results} results")


def _replaced(
    self: Any, expr: Any, replacement: Any, n_result_dims: int, n_result_syms: int
) -> None:
    _count(n_result_dims, n_result_syms)
    roomy = _official_replace(self, expr, replacement, _MAX_AFFINE_INPUTS, _MAX_AFFINE_INPUTS)
    _inputs_cover(roomy.results, n_result_dims, n_result_syms)


_official_replace = ir.AffineMap.replace


def _simplified(expr: Any, num_dims: int, num_symbols: int) -> None:
    _inputs_cover([expr], num_dims, num_symbols)


def _shifted_dims(self: Any, num_dims: int, shift: int, offset: int = 0) -> None:
    _count(num_dims, shift, offset)


def _shifted_symbols(self: Any, num_symbols: int, shift: int, offset: int = 0) -> None:
    _count(num_symbols, shift, offset)


def _alike_maps(maps: Any, context: Any) -> None:
    inputs = {(one.n_dims, one.n_symbols) for one in maps if isinstance(one, ir.AffineMap)}
    _require(len(inputs) <= 1, "the maps differ in their numbers of dimensions or symbols")


def _replaced_set(
    self: Any, dim_exprs: Any, symbol_exprs: Any, num_result_dims: int, num_result_symbols: int
) -> None:
    _count(num_result_dims, num_result_symbols)


# Ops


def _meet(name: str, types: list[Any], attributes: Any) -> None:
    are_tensors = {isinstance(type, ir.ShapedType) for type in types if "shape." not in str(type)}
    _require(len(are_tensors) < 2, f"'{name}' cannot meet a size with a shape")


def _axis(name: str, types: list[Any], attributes: Any) -> None:
    axis = attributes["axis"].value
    for type in (type for type in types if getattr(type, "has_rank", False)):
        # A reduction of rank 0 has the axis 0.
        _in_range("axis", axis, max(type.rank, name != "tosa.concat"), f"'{name}' of {type}")


def _no_negative_axes(name: str, types: list[Any], attributes: Any) -> None:
    for key in {"dim", "reassociation"}.intersection(attributes or ()):
        if found := re.search(r"-\d+", str(attributes[key])):
            _in_range("axis", int(found[0]), 0, f"'{name}'")


_fillable: set[tuple[str, ...]] = set()


def _body_can_be_built(op: Any) -> None:
    """Linalg aborts on a wrong number or type of operands, which only its region builders know."""
    if not isinstance(op, _OPS):
        return
    op = op.operation
    elements = [str(getattr(value.type, "element_type", value.type)) for value in op.operands]
    kinds = [str(op.attributes[key]) for key in ("kind", "cast") if key in op.attributes]
    is_empty = len(op.regions) == 1 and not len(op.regions[0].blocks)
    _require(is_empty, f"'{op.name}' has no empty region to fill")
    if (signature := (op.name, *elements, *kinds)) in _fillable:
        return
    try:
        in_a_fork(lambda: _official_fill(op))
    except Crash:
        raise UsageError(
            f"'{op.name}' has no body for operands of ({', '.join(elements)});"
            " check their number and element types"
        ) from None
    _fillable.add(signature)


_LINALG = importlib.import_module("mlir._mlir_libs._mlirDialectsLinalg")
_official_fill = _LINALG.fill_builtin_region


def _self_contained(self: Any, *_: Any, **__: Any) -> None:
    if native.uses_outer_values(self):
        raise UsageError(f"'{self.operation.name}' uses outer values, so it makes no bytecode")


def _in_one_block(self: Any, other: Any) -> None:
    if isinstance(other, _OPS) and self.operation.block != other.operation.block:
        raise UsageError("the ops are in different blocks; use shapetools.dominates")


def _unique_symbols(self: Any, op: Any) -> None:
    if isinstance(op, _OPS) and native.has_trait(op, "SymbolTable"):
        blocks = [block for region in op.regions for block in region.blocks]
        _require(len(blocks) == 1, f"'{op.operation.name}' needs one block to be a symbol table")
        _require(not (name := native.repeated_symbol(op)), f"the symbol '{name}' is defined twice")


_OPS = (ir.Operation, ir.OpView)
_OP = ir.Operation.__base__
_ARRAYS = [ir.ArrayAttr, ir.DenseBoolArrayAttr, ir.DenseF32ArrayAttr, ir.DenseF64ArrayAttr]
_ARRAYS += [ir.DenseI8ArrayAttr, ir.DenseI16ArrayAttr, ir.DenseI32ArrayAttr, ir.DenseI64ArrayAttr]
_SHAPED = [ir.RankedTensorType, ir.UnrankedTensorType, ir.VectorType]
_SHAPED += [ir.MemRefType, ir.UnrankedMemRefType]
_DRIVERS = "apply_patterns_and_fold_greedily walk_and_apply_patterns"
_AFFINE_OPERATORS = "__add__ __sub__ __mul__ __mod__ get_add get_mul get_mod get_floor_div"

# The owner, its members, and their check. `name=` is the setter of a property.
_PRECONDITIONS: list[tuple[Any, str, Check]] = [
    # Builders
    (ir.OpView, "__init__", "initialize_view"),
    (ir.OpView, "build_generic", "build_generic"),
    (ir.Operation, "create", "create"),
    (_LINALG, "fill_builtin_region", _body_can_be_built),
    # Numbers
    (ir.IntegerAttr, "get", "make_integer"),
    (ir.IntegerAttr, "value __int__", "read_integer"),
    (ir.FloatAttr, "get get_unchecked", "make_float"),
    (ir.IntegerType, "get get_signless get_signed get_unsigned", "make_integer_type"),
    # Indices
    (ir.ShapedType, "get_dim_size is_dynamic_dim is_static_dim", _dimension),
    (ir.TupleType, "get_type", _tuple_position),
    *((array, "__getitem__", _element) for array in _ARRAYS),
    (ir.OpOperandList, "__setitem__", "set_item"),
    (ir.OpSuccessors, "__setitem__", "set_item"),
    (ir.AffineExpr, "get_dim get_symbol", _position),
    (ir.AffineDimExpr, "get", _position),
    (ir.AffineSymbolExpr, "get", _position),
    (ir.AffineExpr, "simplify_affine_expr", _simplified),
    (ir.AffineMap, "get", _map),
    (ir.AffineMap, "get_identity", _identity),
    (ir.AffineMap, "get_minor_identity", _minor_identity),
    (ir.AffineMap, "get_permutation", _permutation),
    (ir.AffineMap, "get_major_submap get_minor_submap", _submap),
    (ir.AffineMap, "replace", _replaced),
    (ir.AffineMap, "compress_unused_symbols", _alike_maps),
    (ir.AffineExpr, "shift_dims", _shifted_dims),
    (ir.AffineExpr, "shift_symbols", _shifted_symbols),
    (ir.IntegerSet, "get get_empty", _set),
    (ir.IntegerSet, "get_replaced", _replaced_set),
    # Casts
    (ir.MemRefType, "get", _layout),
    *((cls, "get_unchecked", _as_checked(cls)) for cls in (*_SHAPED, ir.FloatAttr)),
    (ir.DenseElementsAttr, "get", _dense),
    (ir.DenseResourceElementsAttr, "get_from_buffer", _resource),
    (ir.OpaqueType, "get", _known_dialect),
    (ir.OpaqueAttr, "get", _known_dialect),
    (ir.Location, "filename start_line start_col end_line end_col", _location_of_kind("file")),
    (ir.Location, "callee caller", _location_of_kind("callsite")),
    (ir.Location, "name_str child_loc", _location_of_kind("name")),
    (ir.Location, "from_attr", _location_attribute),
    # Contexts
    (ir.ArrayAttr, "get", "current_context"),
    (ir.DictAttr, "get", "current_context"),
    (ir.TupleType, "get_tuple", "current_context"),
    (ir.FunctionType, "get", "current_context"),
    (ir.AffineMap, "get", "current_context"),
    (ir.IntegerSet, "get", "current_context"),
    (ir.Location, "fused callsite name", "current_context"),
    (ir.ArrayAttr, "__add__", "one_context"),
    *((cls, "get", "one_context") for cls in _SHAPED),
    (ir.AffineExpr, f"{_AFFINE_OPERATORS} get_ceil_div compose", "one_context"),
    (ir.AffineMap, "replace", "one_context"),
    (ir.IntegerSet, "get_replaced", "one_context"),
    (ir.OpAttributeMap, "__setitem__", "set_attribute"),
    (ir.BlockList, "append", "one_context"),
    (_OP, "location=", "one_context"),
    (ir.BlockArgument, "set_type set_location", "one_context"),
    (ir.Block, "add_argument create_at_start create_before create_after", "one_context"),
    (ir.OpAttributeMap, "__getitem__", "get_attribute"),
    (ir.DictAttr, "__getitem__", "get_attribute"),
    (passmanager.PassManager, "__init__ parse", "make_manager"),
    (ir.Context.__base__, "set_thread_pool", "set_pool"),
    # Erasing, moving and editing
    (_OP, "erase", "erase"),
    (_OP, "detach_from_parent", "detach"),
    (_OP, "move_before move_after", "move"),
    (_OP, "clone", "clone"),
    (_OP, "is_before_in_block", _in_one_block),
    (_OP, "write_bytecode", _self_contained),
    (ir.Operation, "block", "need_block"),
    (ir.Operation, "replace_uses_of_with", "edit"),
    (ir.Value, "set_type", "edit"),
    (ir.Value, "replace_all_uses_with replace_all_uses_except", "replace_uses"),
    (ir.Block, "append", "insert"),
    (ir.Block, "append_to", "move_block"),
    (ir.Block, "erase_argument", "erase_argument"),
    (ir.InsertionPoint, "insert", "insert"),
    (ir.InsertionPoint, "__init__ after", "need_block"),
    (ir.SymbolTable, "__init__", _unique_symbols),
    (ir.SymbolTable, "insert", "insert_symbol"),
    (ir.SymbolTable, "erase __delitem__", "erase_symbol"),
    (passmanager.PassManager, "run", "run_driver"),
    (rewrite, _DRIVERS, "run_driver"),
    # Reading what has been erased
    (ir.Value, "type", "read_type"),
    (ir.Value, "uses location get_name dump maybe_downcast __str__", "read_value"),
    (ir.OpResult, "result_number maybe_downcast __str__", "read_value"),
    (ir.SymbolTable, "__getitem__", "look_up_symbol"),
    # Iterating
    (ir.OperationIterator, "__next__", "next_op"),
    (ir.BlockIterator, "__next__", "next_block"),
    (ir.RegionIterator, "__next__", "next_region"),
    (ir.ArrayAttr, "__iter__", "iterate_array"),
    (ir.OpOperandIterator, "__next__", "next_use"),
    (_OP, "walk", "walk"),
]

# A builder that infers its types holds its operands against ODS first. These ops need more.
_REDUCTIONS = [f"tosa.reduce_{kind}" for kind in ("all", "any", "max", "min", "product", "sum")]
_INFERENCE = {"shape.meet": _meet, **dict.fromkeys(["tosa.concat", *_REDUCTIONS], _axis)}
# The verifiers of these abort on a negative axis.
_RESHAPES = [f"{of}.{way}_shape" for of in ("tensor", "memref") for way in ("collapse", "expand")]
_VERIFICATION = dict.fromkeys(["tensor.concat", *_RESHAPES], _no_negative_axes)


def _install(owner: Any, member: str, check: Check) -> None:
    name = member.removesuffix("=")
    official = vars(owner)[name]
    checked: object
    if isinstance(official, property):
        getter, setter = official.fget, official.fset
        if member == name:
            getter = native.with_precondition(getter, check)
        else:
            setter = native.with_precondition(setter, check)
        checked = property(getter, setter, doc=official.__doc__)
    elif isinstance(official, classmethod | staticmethod):
        checked = type(official)(native.with_precondition(official.__func__, check))
    elif isinstance(owner, type) and official.__class__.__name__ == "nb_func":
        checked = staticmethod(native.with_precondition(official, check))
    else:
        checked = native.with_precondition(official, check)
    setattr(owner, name, checked)
    if name == "__init__":
        native.construct_through_init(owner)


@functools.cache
def install_preconditions() -> None:
    """For the whole process, and for good."""
    for owner, members, check in _PRECONDITIONS:
        for member in members.split():
            _install(owner, member, check)
    if linalg := sys.modules.get("mlir.dialects.linalg"):  # It has copied the function.
        vars(linalg)["fill_builtin_region"] = _LINALG.fill_builtin_region
    native.inference_checks.update(_INFERENCE)
    native.verifier_checks.update(_VERIFICATION)
    native.check_lists()
    native.extend_lifetimes()
    atexit.register(native.stop_deferring)
    os.register_at_fork(after_in_child=native.renew_thread_pools)
