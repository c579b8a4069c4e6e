// kind: invalid-ir
// upstream: not found
// stays: shape.cstr_broadcastable
func.func @main(%a: !shape.shape) -> !shape.witness {
  %r = shape.cstr_broadcastable %a, %a : !shape.shape, !shape.shape
  return %r : !shape.witness
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>, %b: tensor<?xindex>) -> !shape.witness {
  %r = shape.cstr_broadcastable %a, %a, %b
      : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
  return %r : !shape.witness
}
