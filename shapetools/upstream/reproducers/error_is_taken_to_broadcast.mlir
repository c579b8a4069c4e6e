// kind: wrong-value
// upstream: not found
// call: ["error"] -> "error"
func.func @main(%a: !shape.shape) {
  %w = shape.cstr_broadcastable %a, %a : !shape.shape, !shape.shape
  return
}

// -----

// call: ["error"] -> "error"
func.func @main(%a: !shape.shape) {
  %scalar = shape.const_shape [] : !shape.shape
  %w = shape.cstr_broadcastable %scalar, %scalar, %a : !shape.shape, !shape.shape, !shape.shape
  return
}

// -----

// call: ["error"] -> [false]
func.func @main(%a: !shape.shape) -> i1 {
  %r = shape.is_broadcastable %a, %a, %a : !shape.shape, !shape.shape, !shape.shape
  return %r : i1
}

// -----

// call: [{"shape": [3]}, [3], [2, 1]] -> [[2, 3]]
// call: [{"shape": [0]}, [0], []] -> [[0]]
// call: [{"shape": [3]}, [3], [2]] -> "error"
func.func @main(%x: tensor<?xf32>, %claimed: !shape.shape, %other: !shape.shape) -> !shape.shape {
  %vs = shape.with_shape %x, %claimed : tensor<?xf32>, !shape.shape
  %s = shape.shape_of %vs : !shape.value_shape -> !shape.shape
  %w = shape.cstr_broadcastable %s, %other : !shape.shape, !shape.shape
  %r = shape.assuming %w -> (!shape.shape) {
    %b = shape.broadcast %s, %other : !shape.shape, !shape.shape -> !shape.shape
    shape.assuming_yield %b : !shape.shape
  }
  return %r : !shape.shape
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>) -> i1 {
  %r = shape.is_broadcastable %a, %a, %a : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
  return %r : i1
}
