// kind: invalid-ir, on an absurd program
// upstream: not found
func.func @main(%a: tensor<0xindex>, %b: tensor<0xindex>) -> tensor<3xindex> {
  %r = shape.broadcast %a, %b : tensor<0xindex>, tensor<0xindex> -> tensor<3xindex>
  return %r : tensor<3xindex>
}

// -----

// near miss
func.func @main(%a: tensor<0xindex>, %b: tensor<0xindex>) -> tensor<0xindex> {
  %r = shape.broadcast %a, %b : tensor<0xindex>, tensor<0xindex> -> tensor<0xindex>
  return %r : tensor<0xindex>
}
