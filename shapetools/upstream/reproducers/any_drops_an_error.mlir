// kind: wrong-value
// upstream: not found
// call: ["error"] -> "error"
func.func @main(%a: !shape.shape) -> !shape.shape {
  %known = shape.const_shape [2, 3, 4] : !shape.shape
  %r = shape.any %known, %a : !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>) -> !shape.shape {
  %known = shape.const_shape [2, 3, 4] : !shape.shape
  %r = shape.any %a, %known : tensor<?xindex>, !shape.shape -> !shape.shape
  return %r : !shape.shape
}
