// kind: wrong-value
// upstream: not found
// call: [[7], [1, 2, 3], 0] -> [[0, 7, 1]]
func.func @main(%t: tensor<1xi32>, %u: tensor<3xi32>, %x: i32) -> tensor<3xi32> {
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<1xi32> to tensor<2xi32>
  %out = tensor.empty() : tensor<3xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<3xi32>) -> tensor<3xi32>
  %back = tensor.insert_slice %u into %full[2] [3] [-1] : tensor<3xi32> into tensor<3xi32>
  %r = tensor.insert_slice %padded into %back[0] [2] [1] : tensor<2xi32> into tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// near miss
func.func @main(%t: tensor<1xi32>, %u: tensor<1xi32>, %x: i32) -> tensor<3xi32> {
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<1xi32> to tensor<2xi32>
  %out = tensor.empty() : tensor<3xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<3xi32>) -> tensor<3xi32>
  %back = tensor.insert_slice %u into %full[2] [1] [1] : tensor<1xi32> into tensor<3xi32>
  %r = tensor.insert_slice %padded into %back[0] [2] [1] : tensor<2xi32> into tensor<3xi32>
  return %r : tensor<3xi32>
}
