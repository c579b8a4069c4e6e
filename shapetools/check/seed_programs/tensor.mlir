// tensor.cast
func.func @main(%arg0: tensor<2x?xf32>) -> tensor<?x?xf32> {
  %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<?x?xf32>
  return %cast : tensor<?x?xf32>
}

// -----
// tensor.cast
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<*xf32> {
  %cast = tensor.cast %arg0 : tensor<?x?xf32> to tensor<*xf32>
  return %cast : tensor<*xf32>
}

// -----
// tensor.cast
func.func @main(%arg0: tensor<2xindex>) -> tensor<?xindex> {
  %cast = tensor.cast %arg0 : tensor<2xindex> to tensor<?xindex>
  return %cast : tensor<?xindex>
}

// -----
// tensor.cast
func.func @main(%arg0: tensor<?xindex>) -> tensor<2xindex> {
  %cast = tensor.cast %arg0 : tensor<?xindex> to tensor<2xindex>
  return %cast : tensor<2xindex>
}

// -----
// tensor.bitcast
func.func @main(%arg0: tensor<?xi32>) -> tensor<?xf32> {
  %0 = tensor.bitcast %arg0 : tensor<?xi32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----
// tensor.dim
func.func @main(%arg0: tensor<?x?xf32>, %arg1: index) -> index {
  %dim = tensor.dim %arg0, %arg1 : tensor<?x?xf32>
  return %dim : index
}

// -----
// tensor.rank
func.func @main(%arg0: tensor<*xf32>) -> index {
  %rank = tensor.rank %arg0 : tensor<*xf32>
  return %rank : index
}

// -----
// tensor.empty
func.func @main(%arg0: index, %arg1: index) -> tensor<?x?xf32> {
  %0 = tensor.empty(%arg0, %arg1) : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----
// tensor.splat
func.func @main(%arg0: f32, %arg1: index) -> tensor<?xf32> {
  %splat = tensor.splat %arg0[%arg1] : tensor<?xf32>
  return %splat : tensor<?xf32>
}

// -----
// tensor.from_elements
func.func @main(%arg0: index, %arg1: index) -> tensor<2xindex> {
  %from_elements = tensor.from_elements %arg0, %arg1 : tensor<2xindex>
  return %from_elements : tensor<2xindex>
}

// -----
// tensor.from_elements
func.func @main(%arg0: i64, %arg1: i64) -> tensor<2xi64> {
  %from_elements = tensor.from_elements %arg0, %arg1 : tensor<2xi64>
  return %from_elements : tensor<2xi64>
}

// -----
// tensor.extract
func.func @main(%arg0: tensor<2xindex>, %arg1: index) -> index {
  %extracted = tensor.extract %arg0[%arg1] : tensor<2xindex>
  return %extracted : index
}

// -----
// tensor.extract
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> f32 {
  %extracted = tensor.extract %arg0[%arg1] : tensor<?xf32>
  return %extracted : f32
}

// -----
// tensor.insert
func.func @main(%arg0: f32, %arg1: tensor<?xf32>, %arg2: index) -> tensor<?xf32> {
  %inserted = tensor.insert %arg0 into %arg1[%arg2] : tensor<?xf32>
  return %inserted : tensor<?xf32>
}

// -----
// tensor.reshape
func.func @main(%arg0: tensor<*xf32>, %arg1: tensor<2xindex>) -> tensor<?x?xf32> {
  %reshape = tensor.reshape %arg0(%arg1) : (tensor<*xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %reshape : tensor<?x?xf32>
}

// -----
// tensor.reshape
func.func @main(%arg0: tensor<?x?xf32>, %arg1: tensor<?xindex>) -> tensor<*xf32> {
  %reshape = tensor.reshape %arg0(%arg1) : (tensor<?x?xf32>, tensor<?xindex>) -> tensor<*xf32>
  return %reshape : tensor<*xf32>
}

// -----
// tensor.concat
func.func @main(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %concat = tensor.concat dim(0) %arg0, %arg1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %concat : tensor<?x?xf32>
}

// -----
// tensor.collapse_shape
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?xf32> {
  %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %collapsed : tensor<?xf32>
}

// -----
// tensor.expand_shape
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?x2xf32> {
  %expanded = tensor.expand_shape %arg0 [[0, 1]] output_shape [%arg1, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %expanded : tensor<?x2xf32>
}

// -----
// tensor.extract_slice
func.func @main(%arg0: tensor<?xf32>) -> tensor<2xf32> {
  %extracted_slice = tensor.extract_slice %arg0[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %extracted_slice : tensor<2xf32>
}

// -----
// tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %inserted_slice = tensor.insert_slice %arg0 into %arg1[1] [2] [1] : tensor<2xf32> into tensor<?xf32>
  return %inserted_slice : tensor<?xf32>
}

// -----
// tensor.generate
func.func @main(%arg0: index, %arg1: index) -> tensor<?xindex> {
  %generated = tensor.generate %arg0 {
  ^bb0(%arg2: index):
    %0 = arith.muli %arg2, %arg1 : index
    tensor.yield %0 : index
  } : tensor<?xindex>
  return %generated : tensor<?xindex>
}

// -----
// tensor.pad
func.func @main(%arg0: tensor<?xf32>, %arg1: index, %arg2: f32) -> tensor<?xf32> {
  %padded = tensor.pad %arg0 low[%arg1] high[1] {
  ^bb0(%arg3: index):
    tensor.yield %arg2 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %padded : tensor<?xf32>
}

// -----
// linalg.generic
#map = affine_map<(d0) -> (d0)>
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
  %0 = arith.cmpi eq, %dim, %c1 : index
  %1 = tensor.empty(%dim) : tensor<?xf32>
  %2 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%1 : tensor<?xf32>) {
  ^bb0(%out: f32):
    %3 = linalg.index 0 : index
    %4 = arith.select %0, %c0, %3 : index
    %extracted = tensor.extract %arg0[%4] : tensor<?xf32>
    linalg.yield %extracted : f32
  } -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
