func.func @two_bitcasts(%x: tensor<2xi32>) -> tensor<2xf32> {
  %t = tensor.bitcast %x : tensor<2xi32> to tensor<?xui32>
  %r = tensor.bitcast %t : tensor<?xui32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @bitcasts_in_conflict(%x: tensor<2xi32>) -> tensor<3xf32> {
  %t = tensor.bitcast %x : tensor<2xi32> to tensor<?xui32>
  %r = tensor.bitcast %t : tensor<?xui32> to tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

func.func @dim_of_cast(%x: tensor<4x?xf32>, %i: index) -> index {
  %t = tensor.cast %x : tensor<4x?xf32> to tensor<*xf32>
  %r = tensor.dim %t, %i : tensor<*xf32>
  return %r : index
}

// -----

func.func @dim_of_cast_scalar(%x: tensor<f32>, %i: index) -> index {
  %t = tensor.cast %x : tensor<f32> to tensor<*xf32>
  %r = tensor.dim %t, %i : tensor<*xf32>
  return %r : index
}
