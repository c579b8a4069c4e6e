// kind: wrong-value
// upstream: not found
// call: [[7, 8], 0] -> [[0, 0, 7, 0, 8, 0]]
func.func @main(%t: tensor<2xi32>, %x: i32) -> tensor<6xi32> {
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<3xi32>
  %out = tensor.empty() : tensor<6xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<6xi32>) -> tensor<6xi32>
  %r = tensor.insert_slice %padded into %full[0] [3] [2] : tensor<3xi32> into tensor<6xi32>
  return %r : tensor<6xi32>
}

// -----

// near miss
func.func @main(%t: tensor<2xi32>, %x: i32) -> tensor<6xi32> {
  %padded = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<3xi32>
  %out = tensor.empty() : tensor<6xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<6xi32>) -> tensor<6xi32>
  %r = tensor.insert_slice %padded into %full[0] [3] [2] : tensor<3xi32> into tensor<6xi32>
  return %r : tensor<6xi32>
}
