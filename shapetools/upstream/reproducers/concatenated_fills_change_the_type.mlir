// kind: invalid-ir
// upstream: not found
// call: [5, 1] -> [[5, 5]]
func.func @main(%x: i32, %n: index) -> tensor<2xi32> {
  %out = tensor.empty(%n) : tensor<?xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<?xi32>) -> tensor<?xi32>
  %r = tensor.concat dim(0) %full, %full : (tensor<?xi32>, tensor<?xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// near miss
func.func @main(%x: i32) -> tensor<2xi32> {
  %out = tensor.empty() : tensor<1xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<1xi32>) -> tensor<1xi32>
  %r = tensor.concat dim(0) %full, %full : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
