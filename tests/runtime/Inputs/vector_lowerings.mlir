// case: write below zero
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[11, 12], [13, 14]], 1, 1] -> [[[1, 2, 3], [4, 11, 12], [7, 13, 14]]]
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[11, 12], [13, 14]], 0, 2] -> [[[1, 2, 11], [4, 5, 13], [7, 8, 9]]]
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[11, 12], [13, 14]], 0, 0] -> [[[11, 12, 3], [13, 14, 6], [7, 8, 9]]]
func.func @main(%t: tensor<3x3xi32>, %v: vector<2x2xi32>, %i: index, %j: index) -> tensor<3x3xi32> {
  %r = vector.transfer_write %v, %t[%i, %j] : vector<2x2xi32>, tensor<3x3xi32>
  return %r : tensor<3x3xi32>
}

// -----

// case: write of rank zero
// call: [[1, 2, 3], 11] -> [[1, 11, 3]]
func.func @main(%t: tensor<3xi32>, %v: vector<i32>) -> tensor<3xi32> {
  %c1 = arith.constant 1 : index
  %r = vector.transfer_write %v, %t[%c1] : vector<i32>, tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// case: masked read of rank zero
// call: [1, [true]] -> [1]
// call: [1, [false]] -> [-7]
func.func @main(%m: memref<i32>, %k: vector<1xi1>) -> vector<i32> {
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %m[], %pad, %k : memref<i32>, vector<i32>
  return %r : vector<i32>
}

// -----

// case: transposed and repeated read
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1, 1] -> [[[[5, 8, -7], [6, 9, -7]], [[5, 8, -7], [6, 9, -7]]]]
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 0, 2] -> [[[[3, 6, 9], [-7, -7, -7]], [[3, 6, 9], [-7, -7, -7]]]]
// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], 0, 0] -> [[[[1, 4, 7], [2, 5, 8]], [[1, 4, 7], [2, 5, 8]]]]
func.func @main(%m: memref<?x?xi32>, %i: index, %j: index) -> vector<2x2x3xi32> {
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (0, j, i)>} : memref<?x?xi32>, vector<2x2x3xi32>
  return %r : vector<2x2x3xi32>
}

// -----

// case: transposed write of bits
// call: [[[true, false, false], [true, true, true]], [[false, false], [true, true]], [[false, true], [false, true]]] -> [[[true, false, false], [true, true, true]]]
// call: [[[true, false, true], [false, false, true]], [[true, true], [false, true]], [[true, true], [true, true]]] -> [[[true, false, true], [true, false, true]]]
// call: [[[true, true, true], [true, true, true]], [[true, true], [false, true]], [[false, true], [false, false]]] -> [[[true, true, true], [true, false, true]]]
func.func @main(%t: tensor<2x3xi1>, %v: vector<2x2xi1>, %k: vector<2x2xi1>) -> tensor<2x3xi1> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = vector.transfer_write %v, %t[%c1, %c0], %k {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xi1>, tensor<2x3xi1>
  return %r : tensor<2x3xi1>
}

// -----

// case: compressstore with a stride
// call: [[1, 2, 3, 4, 5, 6], [true, false], [11, 12]] -> [[11, -7, -7, -7, -7, -7]]
// call: [[1, 2, 3, 4, 5, 6], [false, true], [11, 12]] -> [[12, -7, -7, -7, -7, -7]]
// call: [[1, 2, 3, 4, 5, 6], [true, true], [11, 12]] -> [[11, -7, 12, -7, -7, -7]]
func.func @main(%t: tensor<6xi32>, %k: vector<2xi1>, %p: vector<2xi32>) -> memref<6xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %r = memref.alloc() : memref<6xi32>
  linalg.fill ins(%pad : i32) outs(%r : memref<6xi32>)
  %s = memref.subview %r[0] [3] [2] : memref<6xi32> to memref<3xi32, strided<[2]>>
  vector.compressstore %s[%c0], %k, %p : memref<3xi32, strided<[2]>>, vector<2xi1>, vector<2xi32>
  return %r : memref<6xi32>
}

// -----

// case: gather from a strided slice
// call: [[1, 2, 3, 4, 5, 6], [1, 1], [true, false], [11, 12]] -> [[3, 12]]
// call: [[1, 2, 3, 4, 5, 6], [0, 2], [true, false], [11, 12]] -> [[1, 12]]
// call: [[1, 2, 3, 4, 5, 6], [0, 0], [false, true], [11, 12]] -> [[11, 1]]
func.func @main(%t: tensor<6xi32>, %i: vector<2xindex>, %k: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %t[0] [3] [2] : tensor<6xi32> to tensor<3xi32>
  %r = vector.gather %s[%c0] [%i], %k, %p : tensor<3xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// case: scatter of rank two
// call: [[1, 2, 3, 4], [[true, false], [false, true]], [[11, 12], [13, 14]]] -> [[1, 2, 14, 11]]
// call: [[1, 2, 3, 4], [[true, true], [false, false]], [[11, 12], [13, 14]]] -> [[12, 2, 3, 11]]
// call: [[1, 2, 3, 4], [[true, true], [false, true]], [[11, 12], [13, 14]]] -> [[12, 2, 14, 11]]
func.func @main(%t: tensor<4xi32>, %k: vector<2x2xi1>, %p: vector<2x2xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %i = arith.constant dense<[[3, 0], [1, 2]]> : vector<2x2xi32>
  %r = vector.scatter %t[%c0] [%i], %k, %p : tensor<4xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// case: masked contraction of maxima
// call: [[[1, 2, 3], [4, 5, 6]], [11, 12, 13], [21, 22], [[true, false, false], [true, true, true]]] -> [[21, 78]]
// call: [[[1, 2, 3], [4, 5, 6]], [11, 12, 13], [21, 22], [[false, false, true], [true, false, true]]] -> [[39, 78]]
// call: [[[1, 2, 3], [4, 5, 6]], [11, 12, 13], [21, 22], [[false, true, true], [false, true, false]]] -> [[39, 60]]
func.func @main(%a: vector<2x3xi32>, %b: vector<3xi32>, %x: vector<2xi32>, %k: vector<2x3xi1>) -> vector<2xi32> {
  %r = vector.mask %k { vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>} %a, %b, %x : vector<2x3xi32>, vector<3xi32> into vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// case: contraction into a wider type
// call: [[1, 2], [11, 12], 21] -> [56]
func.func @main(%a: vector<2xi8>, %b: vector<2xi8>, %x: i32) -> i32 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %x : vector<2xi8>, vector<2xi8> into i32
  return %r : i32
}

// -----

// case: masked outer product
// call: [[1.0, 2.0], [11.0, 12.0, 13.0], [[21.0, 22.0, 23.0], [24.0, 25.0, 26.0]], [[true, false, false], [true, true, true]]] -> [[[32.0, 22.0, 23.0], [46.0, 49.0, 52.0]]]
// call: [[1.0, 2.0], [11.0, 12.0, 13.0], [[21.0, 22.0, 23.0], [24.0, 25.0, 26.0]], [[false, false, true], [true, false, true]]] -> [[[21.0, 22.0, 36.0], [46.0, 25.0, 52.0]]]
// call: [[1.0, 2.0], [11.0, 12.0, 13.0], [[21.0, 22.0, 23.0], [24.0, 25.0, 26.0]], [[false, true, true], [false, true, false]]] -> [[[21.0, 34.0, 36.0], [24.0, 49.0, 26.0]]]
func.func @main(%a: vector<2xf32>, %b: vector<3xf32>, %x: vector<2x3xf32>, %k: vector<2x3xi1>) -> vector<2x3xf32> {
  %r = vector.mask %k { vector.outerproduct %a, %b, %x : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// -----

// case: fma of f16
// call: [[1.0, 2.0]] -> [[9.5367431640625e-07, 3.814697265625e-06]]
func.func @main(%a: vector<2xf16>) -> vector<2xf16> {
  %x = arith.constant dense<1.001> : vector<2xf16>
  %y = arith.mulf %x, %a : vector<2xf16>
  %s = arith.mulf %y, %y : vector<2xf16>
  %n = arith.negf %s : vector<2xf16>
  %r = vector.fma %y, %y, %n : vector<2xf16>
  return %r : vector<2xf16>
}

// -----

// case: insert at dynamic positions
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 31, 1, 1] -> [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 31, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]]]
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 31, 0, 2] -> [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 31], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]]]
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 31, 0, 0] -> [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[31, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]]]
func.func @main(%a: vector<3x3x3xi32>, %x: i32, %i: index, %j: index) -> vector<3x3x3xi32> {
  %r = vector.insert %x, %a[1, %i, %j] : i32 into vector<3x3x3xi32>
  return %r : vector<3x3x3xi32>
}

// -----

// case: extract at dynamic positions
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 1, 1] -> [14]
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 0, 2] -> [6]
// call: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[10, 11, 12], [13, 14, 15], [16, 17, 18]], [[19, 20, 21], [22, 23, 24], [25, 26, 27]]], 0, 0] -> [4]
func.func @main(%a: vector<3x3x3xi32>, %i: index, %j: index) -> i32 {
  %r = vector.extract %a[%i, 1, %j] : i32 from vector<3x3x3xi32>
  return %r : i32
}

// -----

// case: masked reduction without nans
// call: [[1.0, 2.0], [true, false], 11.0] -> [11.0]
// call: [[1.0, 2.0], [false, true], 11.0] -> [11.0]
// call: [[1.0, 2.0], [true, true], 11.0] -> [11.0]
func.func @main(%v: vector<2xf32>, %k: vector<2xi1>, %x: f32) -> f32 {
  %r = vector.mask %k { vector.reduction <maxnumf>, %v, %x fastmath<nnan> : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}

// -----

// case: reduction of unsigned rows
// call: [[[1, 2], [3, 4]], [11, 12]] -> [[14, 19]]
func.func @main(%v: vector<2x2xui8>, %acc: vector<2xui8>) -> vector<2xui8> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x2xui8> to vector<2xui8>
  return %r : vector<2xui8>
}

// -----

// case: masked read with a passthru
// call: [[true, false], [1, 2, 3, 4], [11, 12]] -> [[1, 12]]
// call: [[false, true], [1, 2, 3, 4], [11, 12]] -> [[11, 2]]
// call: [[true, true], [1, 2, 3, 4], [11, 12]] -> [[1, 2]]
func.func @main(%k: vector<2xi1>, %t: tensor<4xi32>, %p: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %r = vector.mask %k, %p { vector.transfer_read %t[%c0], %pad : tensor<4xi32>, vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// case: store through a type cast
// call: [[[1, 2, 3], [4, 5, 6]]] -> [[[1, 2, 3], [4, 5, 6]]]
func.func @main(%v: vector<2x3xi32>) -> memref<2x3xi32> {
  %r = memref.alloc() : memref<2x3xi32>
  %c = vector.type_cast %r : memref<2x3xi32> to memref<vector<2x3xi32>>
  memref.store %v, %c[] : memref<vector<2x3xi32>>
  return %r : memref<2x3xi32>
}

// -----

// case: read in a long loop
// call: [[[1, 1, 1, 1]]] -> [[[400000, 400000, 400000, 400000], [-2800000, -2800000, -2800000, -2800000], [-2800000, -2800000, -2800000, -2800000], [-2800000, -2800000, -2800000, -2800000]]]
func.func @main(%m: memref<1x4xi32>) -> vector<4x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %n = arith.constant 400000 : index
  %z = arith.constant dense<0> : vector<4x4xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> vector<4x4xi32> {
    %v = vector.transfer_read %m[%c0, %c0], %pad : memref<1x4xi32>, vector<4x4xi32>
    %u = arith.addi %s, %v : vector<4x4xi32>
    scf.yield %u : vector<4x4xi32>
  }
  return %r : vector<4x4xi32>
}

// -----

// case: masked write in a mask region
// call: [[1, 2, 3], [7, 8, 9], 1, 2] -> [[7, 2, 3]]
func.func @main(%t: tensor<3xi32>, %v: vector<3xi32>, %few: index, %many: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %own = vector.create_mask %few : vector<3xi1>
  %around = vector.create_mask %many : vector<3xi1>
  %r = vector.mask %around { vector.transfer_write %v, %t[%c0], %own {in_bounds = [true]} : vector<3xi32>, tensor<3xi32> } : vector<3xi1> -> tensor<3xi32>
  return %r : tensor<3xi32>
}
