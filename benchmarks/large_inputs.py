"""Functions of any size, each of a kind on which an analysis easily takes more than linear time."""

VECTOR, MATRIX = "tensor<?xf32>", "tensor<?x?xf32>"
ONE, TWO = "tensor<1xindex>", "tensor<2xindex>"


def checks(size: int) -> str:
    """Layers that each check their input against a further argument, and broadcast the two."""
    arguments = "".join(f", %a{i}: {VECTOR}" for i in range(size))
    layers = "".join(
        f"""
  %s{i} = shape.shape_of %v{i} : {VECTOR} -> {ONE}
  %t{i} = shape.shape_of %a{i} : {VECTOR} -> {ONE}
  %w{i} = shape.cstr_broadcastable %s{i}, %t{i} : {ONE}, {ONE}
  %v{i + 1} = shape.assuming %w{i} -> ({VECTOR}) {{
    %b = shape.broadcast %s{i}, %t{i} : {ONE}, {ONE} -> {ONE}
    %c0 = arith.constant 0 : index
    %e = tensor.extract %b[%c0] : {ONE}
    %f = arith.constant 1.0 : f32
    %r = tensor.splat %f[%e] : {VECTOR}
    shape.assuming_yield %r : {VECTOR}
  }}"""
        for i in range(size)
    )
    return f"""func.func @main(%v0: {VECTOR}{arguments}) -> {VECTOR} {{{layers}
  return %v{size} : {VECTOR}
}}"""


def wide(size: int) -> str:
    """One check and one broadcast of many shapes."""
    arguments = ", ".join(f"%a{i}: {MATRIX}" for i in range(size))
    shapes = "".join(f"\n  %s{i} = shape.shape_of %a{i} : {MATRIX} -> {TWO}" for i in range(size))
    operands = f"{', '.join(f'%s{i}' for i in range(size))} : {', '.join([TWO] * size)}"
    return f"""func.func @main({arguments}) -> {TWO} {{{shapes}
  %w = shape.cstr_broadcastable {operands}
  %r = shape.assuming %w -> ({TWO}) {{
    %b = shape.broadcast {operands} -> {TWO}
    shape.assuming_yield %b : {TWO}
  }}
  return %r : {TWO}
}}"""


def blocks(size: int) -> str:
    """Blocks that each read one extent again, and branch on it."""
    tests = "".join(
        f"""
^b{i}:
  %d{i} = tensor.dim %x, %c0 : {VECTOR}
  %k{i} = arith.constant {i + 2} : index
  %p{i} = arith.cmpi eq, %d{i}, %k{i} : index
  cf.cond_br %p{i}, ^end(%k{i} : index), ^b{i + 1}"""
        for i in range(size)
    )
    return f"""func.func @main(%x: {VECTOR}) -> index {{
  %c0 = arith.constant 0 : index
  cf.br ^b0{tests}
^b{size}:
  return %c0 : index
^end(%r: index):
  return %r : index
}}"""


def hoist(size: int) -> str:
    """Computations that are each followed by a check of two further arguments."""
    arguments = "".join(f", %a{i}: {VECTOR}, %b{i}: {VECTOR}" for i in range(size))
    maps = "indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]"
    layers = "".join(
        f"""
  %v{i + 1} = linalg.generic {{{maps}, iterator_types = ["parallel"]}}
      ins(%v{i} : {VECTOR}) outs(%v0 : {VECTOR}) {{
  ^bb0(%x: f32, %o: f32):
    %e = math.exp %x : f32
    linalg.yield %e : f32
  }} -> {VECTOR}
  %s{i} = shape.shape_of %a{i} : {VECTOR} -> {ONE}
  %t{i} = shape.shape_of %b{i} : {VECTOR} -> {ONE}
  %w{i} = shape.cstr_broadcastable %s{i}, %t{i} : {ONE}, {ONE}"""
        for i in range(size)
    )
    return f"""func.func @main(%v0: {VECTOR}{arguments}) -> {VECTOR} {{{layers}
  return %v{size} : {VECTOR}
}}"""


def concat(size: int) -> str:
    """The length of one concatenation of many tensors."""
    arguments = ", ".join(f"%a{i}: {MATRIX}" for i in range(size))
    operands = f"{', '.join(f'%a{i}' for i in range(size))} : ({', '.join([MATRIX] * size)})"
    return f"""func.func @main({arguments}) -> ({MATRIX}, index) {{
  %c0 = arith.constant 0 : index
  %r = tensor.concat dim(0) {operands} -> {MATRIX}
  %d = tensor.dim %r, %c0 : {MATRIX}
  return %r, %d : {MATRIX}, index
}}"""


LARGE_INPUTS = {one.__name__: one for one in (checks, wide, blocks, hoist, concat)}
