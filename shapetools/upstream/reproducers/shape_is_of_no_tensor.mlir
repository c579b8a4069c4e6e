// kind: crash
// upstream: fixed in #186270
// call: [{"shape": [5]}, 0] -> [5]
func.func @main(%m: memref<?xf32>, %i: index) -> index {
  %s = shape.shape_of %m : memref<?xf32> -> tensor<1xindex>
  %n = tensor.extract %s[%i] : tensor<1xindex>
  return %n : index
}

// -----

// near miss
func.func @main(%m: tensor<?xf32>, %i: index) -> index {
  %s = shape.shape_of %m : tensor<?xf32> -> tensor<1xindex>
  %n = tensor.extract %s[%i] : tensor<1xindex>
  return %n : index
}
