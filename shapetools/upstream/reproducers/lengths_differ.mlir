// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2]] -> "undefined"
func.func @main(%a: tensor<2xindex>) -> tensor<3xindex> {
  %r = shape.broadcast %a : tensor<2xindex> -> tensor<3xindex>
  return %r : tensor<3xindex>
}

// -----

// near miss
func.func @main(%a: tensor<2xindex>) -> tensor<?xindex> {
  %r = shape.broadcast %a : tensor<2xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}
