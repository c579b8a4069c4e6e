// vector.broadcast
func.func @main(%v: f32) -> vector<2xf32> {
  %r = vector.broadcast %v : f32 to vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.broadcast
func.func @main(%v: vector<2x1xf32>) -> vector<2x2x3xf32> {
  %r = vector.broadcast %v : vector<2x1xf32> to vector<2x2x3xf32>
  return %r : vector<2x2x3xf32>
}

// -----
// vector.shape_cast
func.func @main(%v: vector<2x2xf32>) -> vector<4xf32> {
  %r = vector.shape_cast %v : vector<2x2xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

// -----
// vector.shape_cast
func.func @main(%v: vector<3xf32>) -> vector<1x3xf32> {
  %r = vector.shape_cast %v : vector<3xf32> to vector<1x3xf32>
  return %r : vector<1x3xf32>
}

// -----
// vector.bitcast
func.func @main(%v: vector<2xi16>) -> vector<4xi8> {
  %r = vector.bitcast %v : vector<2xi16> to vector<4xi8>
  return %r : vector<4xi8>
}

// -----
// vector.transpose
func.func @main(%v: vector<2x3xf32>) -> vector<3x2xf32> {
  %r = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// -----
// vector.transpose
func.func @main(%v: vector<2x3x2xf32>) -> vector<3x2x2xf32> {
  %r = vector.transpose %v, [1, 2, 0] : vector<2x3x2xf32> to vector<3x2x2xf32>
  return %r : vector<3x2x2xf32>
}

// -----
// vector.extract
func.func @main(%v: vector<2x3xf32>) -> vector<3xf32> {
  %r = vector.extract %v[1] : vector<3xf32> from vector<2x3xf32>
  return %r : vector<3xf32>
}

// -----
// vector.extract
func.func @main(%v: vector<4xf32>, %i: index) -> f32 {
  %r = vector.extract %v[%i] : f32 from vector<4xf32>
  return %r : f32
}

// -----
// vector.insert
func.func @main(%row: vector<3xf32>, %v: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.insert %row, %v[1] : vector<3xf32> into vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.insert
func.func @main(%x: f32, %v: vector<4xf32>, %i: index) -> vector<4xf32> {
  %r = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// -----
// vector.extract_strided_slice
func.func @main(%v: vector<3x4xf32>) -> vector<2x2xf32> {
  %r = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]}
      : vector<3x4xf32> to vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// -----
// vector.insert_strided_slice
func.func @main(%part: vector<2xf32>, %v: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.insert_strided_slice %part, %v {offsets = [1, 1], strides = [1]}
      : vector<2xf32> into vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.from_elements
func.func @main(%x: f32, %y: f32) -> vector<2xf32> {
  %r = vector.from_elements %x, %y : vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.to_elements
func.func @main(%v: vector<2xf32>) -> (f32, f32) {
  %r:2 = vector.to_elements %v : vector<2xf32>
  return %r#0, %r#1 : f32, f32
}

// -----
// vector.shuffle
func.func @main(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<3xf32> {
  %r = vector.shuffle %x, %y [3, 0, 1] : vector<2xf32>, vector<2xf32>
  return %r : vector<3xf32>
}

// -----
// vector.interleave
func.func @main(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<4xf32> {
  %r = vector.interleave %x, %y : vector<2xf32> -> vector<4xf32>
  return %r : vector<4xf32>
}

// -----
// vector.deinterleave
func.func @main(%v: vector<4xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %r:2 = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  return %r#0, %r#1 : vector<2xf32>, vector<2xf32>
}

// -----
// vector.fma
func.func @main(%x: vector<2xf32>, %y: vector<2xf32>, %z: vector<2xf32>) -> vector<2xf32> {
  %r = vector.fma %x, %y, %z : vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.step
func.func @main() -> vector<4xindex> {
  %r = vector.step : vector<4xindex>
  return %r : vector<4xindex>
}

// -----
// vector.vscale
func.func @main() -> index {
  %r = vector.vscale
  return %r : index
}

// -----
// vector.scalable.extract
func.func @main(%v: vector<[4]xf32>) -> vector<2xf32> {
  %r = vector.scalable.extract %v[2] : vector<2xf32> from vector<[4]xf32>
  return %r : vector<2xf32>
}

// -----
// vector.scalable.insert
func.func @main(%part: vector<2xf32>, %v: vector<[4]xf32>) -> vector<[4]xf32> {
  %r = vector.scalable.insert %part, %v[2] : vector<2xf32> into vector<[4]xf32>
  return %r : vector<[4]xf32>
}

// -----
// vector.create_mask
func.func @main(%rows: index, %columns: index) -> vector<2x3xi1> {
  %r = vector.create_mask %rows, %columns : vector<2x3xi1>
  return %r : vector<2x3xi1>
}

// -----
// vector.constant_mask
func.func @main() -> vector<2x3xi1> {
  %r = vector.constant_mask [1, 2] : vector<2x3xi1>
  return %r : vector<2x3xi1>
}

// -----
// vector.reduction
func.func @main(%v: vector<4xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<4xi32> into i32
  return %r : i32
}

// -----
// vector.reduction
func.func @main(%v: vector<2xf32>, %first: f32) -> f32 {
  %r = vector.reduction <maximumf>, %v, %first : vector<2xf32> into f32
  return %r : f32
}

// -----
// vector.reduction
func.func @main(%v: vector<2xi32>, %mask: vector<2xi1>) -> i32 {
  %r = vector.mask %mask { vector.reduction <mul>, %v : vector<2xi32> into i32 }
      : vector<2xi1> -> i32
  return %r : i32
}

// -----
// vector.multi_reduction
func.func @main(%v: vector<2x3xi32>, %first: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %first [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----
// vector.multi_reduction
func.func @main(%v: vector<2x3xf32>, %first: vector<3xf32>, %mask: vector<2x3xi1>)
    -> vector<3xf32> {
  %r = vector.mask %mask {
    vector.multi_reduction <add>, %v, %first [0] : vector<2x3xf32> to vector<3xf32>
  } : vector<2x3xi1> -> vector<3xf32>
  return %r : vector<3xf32>
}

// -----
// vector.scan
func.func @main(%v: vector<2x3xi32>, %first: vector<2xi32>) -> (vector<2x3xi32>, vector<2xi32>) {
  %r:2 = vector.scan <add>, %v, %first {inclusive = false, reduction_dim = 1 : i64}
      : vector<2x3xi32>, vector<2xi32>
  return %r#0, %r#1 : vector<2x3xi32>, vector<2xi32>
}

// -----
// vector.outerproduct
func.func @main(%x: vector<2xf32>, %y: vector<3xf32>, %sum: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.outerproduct %x, %y, %sum : vector<2xf32>, vector<3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.outerproduct
func.func @main(%x: vector<2xi32>, %y: i32) -> vector<2xi32> {
  %r = vector.outerproduct %x, %y : vector<2xi32>, i32
  return %r : vector<2xi32>
}

// -----
// vector.contract
func.func @main(%x: vector<2x3xf32>, %y: vector<3x2xf32>, %sum: vector<2x2xf32>)
    -> vector<2x2xf32> {
  %r = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      %x, %y, %sum : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

// -----
// vector.contract
func.func @main(%x: vector<2xi32>, %y: vector<2xi32>, %sum: i32, %mask: vector<2xi1>) -> i32 {
  %r = vector.mask %mask {
    vector.contract {
        indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
        iterator_types = ["reduction"]}
        %x, %y, %sum : vector<2xi32>, vector<2xi32> into i32
  } : vector<2xi1> -> i32
  return %r : i32
}

// -----
// vector.load
func.func @main(%m: memref<4xf32>, %i: index) -> vector<2xf32> {
  %r = vector.load %m[%i] : memref<4xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.store
func.func @main(%v: vector<2xf32>, %m: memref<4xf32>, %i: index) {
  vector.store %v, %m[%i] : memref<4xf32>, vector<2xf32>
  return
}

// -----
// vector.maskedload vector.expandload
func.func @main(%m: memref<4xf32>, %i: index, %mask: vector<2xi1>, %rest: vector<2xf32>)
    -> vector<2xf32> {
  %r = vector.maskedload %m[%i], %mask, %rest
      : memref<4xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.maskedstore vector.compressstore
func.func @main(%m: memref<4xf32>, %i: index, %mask: vector<2xi1>, %v: vector<2xf32>) {
  vector.maskedstore %m[%i], %mask, %v : memref<4xf32>, vector<2xi1>, vector<2xf32>
  return
}

// -----
// vector.gather
func.func @main(%m: memref<4xf32>, %at: vector<2xindex>, %mask: vector<2xi1>, %rest: vector<2xf32>)
    -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.gather %m[%c0][%at], %mask, %rest
      : memref<4xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.gather
func.func @main(%m: tensor<4xf32>, %at: vector<2xindex>, %mask: vector<2xi1>, %rest: vector<2xf32>)
    -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.gather %m[%c0][%at], %mask, %rest
      : tensor<4xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.scatter
func.func @main(%m: memref<4xf32>, %at: vector<2xindex>, %mask: vector<2xi1>, %v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  vector.scatter %m[%c0][%at], %mask, %v
      : memref<4xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32>
  return
}

// -----
// vector.transfer_read
func.func @main(%m: memref<4xf32>, %pad: f32, %i: index) -> vector<2xf32> {
  %r = vector.transfer_read %m[%i], %pad {in_bounds = [true]} : memref<4xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2xf32>, %m: memref<4xf32>, %i: index) {
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<2xf32>, memref<4xf32>
  return
}

// -----
// vector.transfer_read
func.func @main(%m: memref<?xf32>, %pad: f32, %i: index, %mask: vector<2xi1>) -> vector<2xf32> {
  %r = vector.transfer_read %m[%i], %pad, %mask : memref<?xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2xf32>, %m: memref<?xf32>, %i: index, %mask: vector<2xi1>) {
  vector.transfer_write %v, %m[%i], %mask : vector<2xf32>, memref<?xf32>
  return
}

// -----
// vector.transfer_read
func.func @main(%m: memref<3x4xf32>, %pad: f32, %i: index, %j: index) -> vector<2x3xf32> {
  %r = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<3x4xf32>, vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2x3xf32>, %m: memref<3x4xf32>, %i: index, %j: index) {
  vector.transfer_write %v, %m[%i, %j] {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x3xf32>, memref<3x4xf32>
  return
}

// -----
// vector.transfer_read
func.func @main(%m: tensor<4xf32>, %pad: f32, %i: index) -> vector<2xf32> {
  %r = vector.transfer_read %m[%i], %pad {in_bounds = [true]} : tensor<4xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2xf32>, %m: tensor<4xf32>, %i: index) -> tensor<4xf32> {
  %r = vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<2xf32>, tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----
// vector.transfer_read
func.func @main(%m: tensor<?xf32>, %pad: f32, %i: index, %mask: vector<2xi1>) -> vector<2xf32> {
  %r = vector.transfer_read %m[%i], %pad, %mask : tensor<?xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2xf32>, %m: tensor<?xf32>, %i: index, %mask: vector<2xi1>)
    -> tensor<?xf32> {
  %r = vector.transfer_write %v, %m[%i], %mask : vector<2xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// vector.transfer_read
func.func @main(%m: tensor<3x4xf32>, %pad: f32, %i: index, %j: index) -> vector<2x3xf32> {
  %r = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : tensor<3x4xf32>, vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.transfer_write
func.func @main(%v: vector<2x3xf32>, %m: tensor<3x4xf32>, %i: index, %j: index) -> tensor<3x4xf32> {
  %r = vector.transfer_write %v, %m[%i, %j] {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x3xf32>, tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----
// vector.transfer_read
func.func @main(%m: tensor<4xf32>, %pad: f32, %i: index) -> vector<2x3xf32> {
  %r = vector.transfer_read %m[%i], %pad
      {in_bounds = [true, false], permutation_map = affine_map<(i) -> (0, i)>}
      : tensor<4xf32>, vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----
// vector.mask
func.func @main(%m: tensor<4xf32>, %pad: f32, %i: index, %mask: vector<2xi1>) -> vector<2xf32> {
  %r = vector.mask %mask {
    vector.transfer_read %m[%i], %pad : tensor<4xf32>, vector<2xf32>
  } : vector<2xi1> -> vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// vector.mask
func.func @main(%v: vector<2xf32>, %m: memref<4xf32>, %i: index, %mask: vector<2xi1>) {
  vector.mask %mask {
    vector.transfer_write %v, %m[%i] : vector<2xf32>, memref<4xf32>
  } : vector<2xi1>
  return
}

// -----
// vector.type_cast
func.func @main(%m: memref<2xf32>) -> vector<2xf32> {
  %whole = vector.type_cast %m : memref<2xf32> to memref<vector<2xf32>>
  %r = memref.load %whole[] : memref<vector<2xf32>>
  return %r : vector<2xf32>
}
