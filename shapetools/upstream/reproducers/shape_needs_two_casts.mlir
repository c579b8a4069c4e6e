// kind: invalid-ir
// upstream: not found
// call: [{"shape": [6]}, [1, 2, 3]] -> [[1, 2, 3]]
func.func @main(%x: tensor<*xf32>, %s: tensor<3xi32>) -> tensor<?xindex> {
  %y = tensor.reshape %x(%s) : (tensor<*xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  %r = shape.shape_of %y : tensor<?x?x?xf32> -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// near miss
func.func @main(%x: tensor<*xf32>, %s: tensor<3xi32>) -> tensor<3xindex> {
  %y = tensor.reshape %x(%s) : (tensor<*xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  %r = shape.shape_of %y : tensor<?x?x?xf32> -> tensor<3xindex>
  return %r : tensor<3xindex>
}
