"""A smallest program for each op of shape, arith and tensor, to start from or to splice in."""

import re

_SHAPE, _EXTENTS, _MATRIX = "!shape.shape", "tensor<?xindex>", "tensor<?x?xf32>"
_WITNESS, _PAIR, _VECTOR = "!shape.witness", "tensor<2xindex>", "tensor<?xf32>"

# The name, the types of the operands and the results, and any attributes, in the generic form.
_PLAIN: list[tuple[str, list[str], list[str], str]] = []


def _add(names: str, operands: list[str], results: str | list[str], attributes: str = "") -> None:
    dialect, _, listed = names.partition(".")
    for name in listed.split():
        returned = [results] if isinstance(results, str) else results
        _PLAIN.append((f"{dialect}.{name}", operands, returned, attributes))


for _shape in (_SHAPE, _EXTENTS, _PAIR):
    _size = "!shape.size" if _shape == _SHAPE else "index"
    _add("shape.any broadcast meet", [_shape] * 2, _shape)
    _add("shape.concat", [_shape] * 2, _SHAPE if _shape == _SHAPE else _EXTENTS)
    _add("shape.cstr_broadcastable cstr_eq", [_shape] * 2, _WITNESS)
    _add("shape.is_broadcastable shape_eq", [_shape] * 2, "i1")
    _add("shape.rank num_elements", [_shape], _size)
    _add("shape.get_extent", [_shape, "index"], _size)
    _add("shape.split_at", [_shape, "index"], [_SHAPE if _shape == _SHAPE else _EXTENTS] * 2)
    _add("shape.shape_of", [_MATRIX], _shape)
    _add("shape.to_extent_tensor", [_shape], _EXTENTS)
for _size in ("index", "!shape.size"):
    _add("shape.add mul div meet", [_size] * 2, _size)
    _add("shape.from_extents", [_size] * 2, _SHAPE)
    _add("shape.dim", [_MATRIX, _size], _size)
    _add("shape.size_to_index", [_size], "index")
_add("shape.max min", [_SHAPE] * 2, _SHAPE)
_add("shape.max min", ["!shape.size"] * 2, "!shape.size")
_add("shape.shape_of", ["tensor<*xf32>"], _EXTENTS)
_add("shape.shape_of value_as_shape", ["!shape.value_shape"], _SHAPE)
_add("shape.value_as_shape", [_EXTENTS], _SHAPE)
_add("shape.value_of", ["!shape.value_shape"], _MATRIX)
_add("shape.with_shape", [_MATRIX, _SHAPE], "!shape.value_shape")
_add("shape.index_to_size", ["index"], "!shape.size")
_add("shape.from_extent_tensor", [_EXTENTS], _SHAPE)
_add("shape.assuming_all", [_WITNESS] * 2, _WITNESS)
_add("shape.cstr_require", ["i1"], _WITNESS, 'msg = "required"')
_add("cf.assert", ["i1"], [], 'msg = "asserted"')

for _integer in ("i8", "index"):
    _add("arith.addi subi muli andi ori xori maxsi minsi maxui minui", [_integer] * 2, _integer)
    _add("arith.divsi divui remsi remui floordivsi ceildivsi ceildivui", [_integer] * 2, _integer)
    _add("arith.shli shrsi shrui", [_integer] * 2, _integer)
    _add("arith.select", ["i1", _integer, _integer], _integer)
    for _predicate in (0, 1, 2, 9):
        _add("arith.cmpi", [_integer] * 2, "i1", f"predicate = {_predicate}")
_add("arith.mulsi_extended mului_extended", ["i8"] * 2, ["i8"] * 2)
_add("arith.addui_extended", ["i8"] * 2, ["i8", "i1"])
_add("arith.andi ori xori", ["i1"] * 2, "i1")
_add("arith.extsi extui", ["i8"], "i32")
_add("arith.trunci", ["i32"], "i8")
for _integer in ("i8", "i64"):
    _add("arith.index_cast index_castui", [_integer], "index")
    _add("arith.index_cast index_castui", ["index"], _integer)
_add("arith.index_cast", ["tensor<2xi64>"], _PAIR)
_add("arith.addf subf mulf divf remf maximumf minimumf maxnumf minnumf", ["f32"] * 2, "f32")
_add("arith.addf", [_MATRIX] * 2, _MATRIX)
_add("arith.negf", ["f32"], "f32")
_add("arith.cmpf", ["f32"] * 2, "i1", "predicate = 4")
_add("arith.extf", ["f32"], "f64")
_add("arith.truncf", ["f64"], "f32")
_add("arith.sitofp uitofp bitcast", ["i32"], "f32")
_add("arith.fptosi fptoui bitcast", ["f32"], "i32")

_GROUP = "reassociation = [[0, 1]]"
_WINDOW = (
    "static_offsets = array<i64: 1>, static_sizes = array<i64: 2>, static_strides = array<i64: 1>"
)
_add("tensor.cast", ["tensor<2x?xf32>"], _MATRIX)
_add("tensor.cast", [_MATRIX], "tensor<*xf32>")
_add("tensor.cast", [_PAIR], _EXTENTS)
_add("tensor.cast", [_EXTENTS], _PAIR)
_add("tensor.bitcast", ["tensor<?xi32>"], _VECTOR)
_add("tensor.dim", [_MATRIX, "index"], "index")
_add("tensor.rank", ["tensor<*xf32>"], "index")
_add("tensor.empty", ["index"] * 2, _MATRIX)
_add("tensor.splat", ["f32", "index"], _VECTOR)
_add("tensor.from_elements", ["index"] * 2, _PAIR)
_add("tensor.from_elements", ["i64"] * 2, "tensor<2xi64>")
_add("tensor.extract", [_PAIR, "index"], "index")
_add("tensor.extract", [_VECTOR, "index"], "f32")
_add("tensor.insert", ["f32", _VECTOR, "index"], _VECTOR)
_add("tensor.reshape", ["tensor<*xf32>", _PAIR], _MATRIX)
_add("tensor.reshape", [_MATRIX, _EXTENTS], "tensor<*xf32>")
_add("tensor.concat", [_MATRIX] * 2, _MATRIX, "dim = 0")
_add("tensor.collapse_shape", [_MATRIX], _VECTOR, _GROUP)
_add(
    "tensor.expand_shape",
    [_VECTOR, "index"],
    "tensor<?x2xf32>",
    f"{_GROUP}, static_output_shape = array<i64: {-(2**63)}, 2>",
)
_add(
    "tensor.extract_slice",
    [_VECTOR],
    "tensor<2xf32>",
    f"{_WINDOW}, operandSegmentSizes = array<i32: 1, 0, 0, 0>",
)
_add(
    "tensor.insert_slice",
    ["tensor<2xf32>", _VECTOR],
    _VECTOR,
    f"{_WINDOW}, operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>",
)

_WITH_REGIONS = [
    f"""func.func @main(%w: {_WITNESS}, %a: {_EXTENTS}, %b: {_EXTENTS}) -> {_EXTENTS} {{
      %r = shape.assuming %w -> {_EXTENTS} {{
        %s = shape.broadcast %a, %b : {_EXTENTS}, {_EXTENTS} -> {_EXTENTS}
        shape.assuming_yield %s : {_EXTENTS}
      }}
      return %r : {_EXTENTS} }}""",
    f"""func.func @main(%a: {_EXTENTS}, %first: index) -> index {{
      %r = shape.reduce(%a, %first) : {_EXTENTS} -> index {{
      ^bb0(%axis: index, %extent: index, %total: index):
        %sum = arith.addi %total, %extent : index
        shape.yield %sum : index
      }}
      return %r : index }}""",
    f"""func.func @main(%n: index, %step: index) -> {_EXTENTS} {{
      %r = tensor.generate %n {{
      ^bb0(%i: index):
        %scaled = arith.muli %i, %step : index
        tensor.yield %scaled : index
      }} : {_EXTENTS}
      return %r : {_EXTENTS} }}""",
    f"""func.func @main(%x: {_VECTOR}, %low: index, %fill: f32) -> {_VECTOR} {{
      %r = tensor.pad %x low[%low] high[1] {{
      ^bb0(%i: index):
        tensor.yield %fill : f32
      }} : {_VECTOR} to {_VECTOR}
      return %r : {_VECTOR} }}""",
    f"""func.func @main(%x: {_VECTOR}) -> {_VECTOR} {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %n = tensor.dim %x, %zero : {_VECTOR}
      %is_one = arith.cmpi eq, %n, %one : index
      %empty = tensor.empty(%n) : {_VECTOR}
      %r = linalg.generic {{
            indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
          outs(%empty : {_VECTOR}) {{
      ^bb0(%out: f32):
        %i = linalg.index 0 : index
        %at = arith.select %is_one, %zero, %i : index
        %element = tensor.extract %x[%at] : {_VECTOR}
        linalg.yield %element : f32
      }} -> {_VECTOR}
      return %r : {_VECTOR} }}""",
    f"""func.func @main(%n: index, %more: {_SHAPE}) -> {_SHAPE} {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %first = shape.const_shape [2] : {_SHAPE}
      %r = scf.for %i = %zero to %n step %one iter_args(%s = %first) -> {_SHAPE} {{
        %longer = shape.concat %s, %more : {_SHAPE}, {_SHAPE} -> {_SHAPE}
        scf.yield %longer : {_SHAPE}
      }}
      return %r : {_SHAPE} }}""",
    f"""func.func @main(%c: i1, %s: {_SHAPE}) -> !shape.size {{
      %r = scf.if %c -> !shape.size {{
        %rank = shape.rank %s : {_SHAPE} -> !shape.size
        scf.yield %rank : !shape.size
      }} else {{
        %none = ub.poison : !shape.size
        scf.yield %none : !shape.size
      }}
      return %r : !shape.size }}""",
]

_UNDER_AN_ASSUMPTION = [
    f"""func.func @main(%a: {type}, %b: {type}, %c: {type}) -> {_WITNESS} {{
      %outer = {constraint.format("%a")}
      %r = shape.assuming %outer -> {_WITNESS} {{
        %inner = {constraint.format("%b")}
        shape.assuming_yield %inner : {_WITNESS}
      }}
      return %r : {_WITNESS} }}"""
    for type, constraint in [
        ("i1", 'shape.cstr_require {}, "required"'),
        (_EXTENTS, f"shape.cstr_eq {{}}, %c : {_EXTENTS}, {_EXTENTS}"),
        (_EXTENTS, f"shape.cstr_broadcastable {{}}, %c : {_EXTENTS}, {_EXTENTS}"),
    ]
]

_WITH_SYMBOLS = [
    f"""func.func @main(%s: {_SHAPE}) -> !shape.size {{
      %f = func.constant @count : ({_SHAPE}) -> !shape.size
      %r = func.call_indirect %f(%s) : ({_SHAPE}) -> !shape.size
      return %r : !shape.size }}
    func.func private @count(%s: {_SHAPE}) -> !shape.size {{
      %n = shape.num_elements %s : {_SHAPE} -> !shape.size
      return %n : !shape.size }}""",
    f"""module attributes {{shape.lib = @library}} {{
    func.func @main(%x: {_VECTOR}) -> {_EXTENTS} {{
      %r = shape.shape_of %x : {_VECTOR} -> {_EXTENTS}
      return %r : {_EXTENTS} }}
    shape.function_library @library {{
      func @same(%pair: !shape.value_shape) -> {_SHAPE} {{
        %s = shape.shape_of %pair : !shape.value_shape -> {_SHAPE}
        return %s : {_SHAPE} }}
    }} mapping {{ arith.negf = @same }} }}""",
]


def seed_programs() -> list[str]:
    plain = [_function(*entry) for entry in _PLAIN]
    return [*plain, *_WITH_REGIONS, *_UNDER_AN_ASSUMPTION, *_WITH_SYMBOLS]


def op_names_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![!#%\w])([a-z]+\.[a-z_]+)\b", text))


def _function(name: str, operands: list[str], results: list[str], attributes: str) -> str:
    parameters = ", ".join(f"%a{at}: {type}" for at, type in enumerate(operands))
    given = ", ".join(f"%a{at}" for at in range(len(operands)))
    made, types = ", ".join(f"%r{at}" for at in range(len(results))), ", ".join(results)
    assignment = f"{made} = " if made else ""
    return f"""func.func @main({parameters}) -> ({types}) {{
      {assignment}"{name}"({given}) {{{attributes}}}
        : ({", ".join(operands)}) -> ({types})
      "func.return"({made}) : ({types}) -> () }}"""
