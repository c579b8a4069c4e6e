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

// -----

func.func @generated_from_memory(%m: memref<2xi32>, %x: i32, %at: index) -> i32 {
  %old = tensor.generate {
  ^bb0(%i: index):
    %y = memref.load %m[%i] : memref<2xi32>
    tensor.yield %y : i32
  } : tensor<2xi32>
  memref.store %x, %m[%at] : memref<2xi32>
  %r = tensor.extract %old[%at] : tensor<2xi32>
  return %r : i32
}

// -----

func.func @generated_from_index(%m: memref<2xi32>, %x: i32, %at: index) -> i32 {
  %old = tensor.generate {
  ^bb0(%i: index):
    %y = arith.index_cast %i : index to i32
    tensor.yield %y : i32
  } : tensor<2xi32>
  memref.store %x, %m[%at] : memref<2xi32>
  %r = tensor.extract %old[%at] : tensor<2xi32>
  return %r : i32
}
