// kind: invalid-ir
// upstream: not found
// call: [[2, 1], [3]] -> [[2, 3]]
func.func @main(%a: tensor<*xindex>, %b: tensor<?xindex>) -> tensor<?xindex> {
  %s = tensor.cast %a : tensor<*xindex> to tensor<?xindex>
  %r = shape.broadcast %s, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// near miss
func.func @main(%a: tensor<2xindex>, %b: tensor<?xindex>) -> tensor<?xindex> {
  %s = tensor.cast %a : tensor<2xindex> to tensor<?xindex>
  %r = shape.broadcast %s, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %r : tensor<?xindex>
}
