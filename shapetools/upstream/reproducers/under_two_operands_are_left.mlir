// kind: invalid-ir
// upstream: not found
// call: [[], [], 5] -> [5]
func.func @main(%a: tensor<0xindex>, %b: tensor<0xindex>, %v: index) -> index {
  %w = shape.cstr_broadcastable %a, %b : tensor<0xindex>, tensor<0xindex>
  %r = shape.assuming %w -> (index) {
    shape.assuming_yield %v : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<0xindex>) -> !shape.witness {
  %r = shape.cstr_broadcastable %a, %b, %c
      : tensor<?xindex>, tensor<?xindex>, tensor<0xindex>
  return %r : !shape.witness
}
