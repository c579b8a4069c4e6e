// kind: wrong-value
// upstream: not found
// call: [{"shape": [0, 2]}, 5] -> [{"shape": [0, 5]}]
func.func @main(%x: tensor<0x?xf32>, %n: index) -> tensor<0x?xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<0x?xf32> into tensor<?xf32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [0, %n] : tensor<?xf32> into tensor<0x?xf32>
  return %r : tensor<0x?xf32>
}

// -----

// near miss
func.func @main(%x: tensor<2x?xf32>, %n: index) -> tensor<2x?xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [2, %n] : tensor<?xf32> into tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}
