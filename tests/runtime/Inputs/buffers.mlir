// A slice drops the second of two unit axes.
// call: [[[[[1, 2]], [[3, 4]]]], 2, 2] -> [[[[1, 2], [3, 4]]]]
func.func @main(%t: tensor<?x?x?x?xi32>, %n: index, %k: index) -> tensor<1x?x?xi32> {
  %r = tensor.extract_slice %t[0, 0, 0, 0] [1, %n, 1, %k] [1, 1, 1, 1] : tensor<?x?x?x?xi32> to tensor<1x?x?xi32>
  return %r : tensor<1x?x?xi32>
}

// -----

// A slice with strides drops a unit axis.
// call: [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]] -> [[[5, 6]]]
func.func @main(%t: tensor<2x2x2xi32>) -> tensor<1x2xi32> {
  %r = tensor.extract_slice %t[1, 0, 0] [1, 1, 2] [3, 3, 1] : tensor<2x2x2xi32> to tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}

// -----

// A subview drops the second of two unit axes.
// call: [[[[[1, 2]], [[3, 4]]]]] -> [3]
func.func @main(%m: memref<?x?x?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[0, 0, 0, 0] [1, 2, 1, 2] [1, 1, 1, 1]
      : memref<?x?x?x?xi32> to memref<1x2x2xi32, strided<[?, ?, 1]>>
  %r = memref.load %v[%c0, %c1, %c0] : memref<1x2x2xi32, strided<[?, ?, 1]>>
  return %r : i32
}

// -----

// The source of a pad is empty.
// call: [[], 4] -> [[4, 4]]
func.func @main(%t: tensor<0xi32>, %x: i32) -> tensor<2xi32> {
  %r = tensor.pad %t low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<0xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// A collapse joins a dynamic extent and a 0.
// call: [{"shape": [2, 0]}] -> [[]]
func.func @main(%t: tensor<?x0xf32>) -> tensor<?xf32> {
  %r = tensor.collapse_shape %t [[0, 1]] : tensor<?x0xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The body of a generic writes an outer tensor.
// call: [[1, 2], 9] -> [[2, 1]]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>, %x: i32) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %e = tensor.empty() : tensor<2xi32>
  %u = linalg.copy ins(%t : tensor<2xi32>) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  %out = tensor.empty() : tensor<2xi32>
  %r = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%out : tensor<2xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %changed = tensor.insert %x into %u[%i] : tensor<2xi32>
    %j = arith.subi %c1, %i : index
    %y = tensor.extract %changed[%j] : tensor<2xi32>
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// The body of a parallel loop writes an outer tensor.
// call: [[1, 2], 9, [0, 0]] -> [[2, 1]]
func.func @main(%t: tensor<2xi32>, %x: i32, %m: memref<2xi32>) -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %e = tensor.empty() : tensor<2xi32>
  %u = linalg.copy ins(%t : tensor<2xi32>) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %changed = tensor.insert %x into %u[%i] : tensor<2xi32>
    %j = arith.subi %c1, %i : index
    %y = tensor.extract %changed[%j] : tensor<2xi32>
    memref.store %y, %m[%i] : memref<2xi32>
  }
  return %m : memref<2xi32>
}

// -----

// A callee returns its argument.
// call: [[1, 2], 9] -> [9]
func.func private @same(%m: memref<2xi32>) -> memref<2xi32> attributes {no_inline} {
  return %m : memref<2xi32>
}
func.func @main(%m: memref<2xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = call @same(%m) : (memref<2xi32>) -> memref<2xi32>
  memref.store %x, %v[%c0] : memref<2xi32>
  %r = memref.load %m[%c0] : memref<2xi32>
  return %r : i32
}

// -----

// A callee returns a view with gaps.
// call: [[1, 2, 3, 4], true] -> [4]
func.func private @odd(%m: memref<4xi32>, %c: i1) -> memref<2xi32, strided<[2], offset: 1>> attributes {no_inline} {
  %v = memref.subview %m[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  return %v : memref<2xi32, strided<[2], offset: 1>>
}
func.func @main(%m: memref<4xi32>, %c: i1) -> i32 {
  %c1 = arith.constant 1 : index
  %v = call @odd(%m, %c) : (memref<4xi32>, i1) -> memref<2xi32, strided<[2], offset: 1>>
  %r = memref.load %v[%c1] : memref<2xi32, strided<[2], offset: 1>>
  return %r : i32
}

// -----

// Only the deallocation is marked as manual.
// call: [7, 40] -> [7]
func.func @main(%x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%n) : memref<?xi32>
  memref.store %x, %m[%c0] : memref<?xi32>
  %r = memref.load %m[%c0] : memref<?xi32>
  memref.dealloc %m {bufferization.manual_deallocation} : memref<?xi32>
  return %r : i32
}

// -----

// A buffer is read only through its transpose.
// call: [7, 0, 20] -> [7, 0]
func.func @main(%x: i32, %at: index, %n: index) -> (i32, i32) {
  %z = arith.constant 0 : i32
  %m = memref.alloc(%n) : memref<?x2xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<?x2xi32>)
  %t = memref.transpose %m (i, j) -> (j, i) : memref<?x2xi32> to memref<2x?xi32, strided<[1, 2]>>
  %o = memref.alloc(%n) : memref<?x2xi32>
  linalg.fill ins(%z : i32) outs(%o : memref<?x2xi32>)
  %r = memref.load %t[%at, %at] : memref<2x?xi32, strided<[1, 2]>>
  %s = memref.load %o[%at, %at] : memref<?x2xi32>
  return %r, %s : i32, i32
}

// -----

// A small buffer is returned through its transpose.
// call: [7] -> [[[7, 7], [7, 7]]]
func.func @main(%x: i32) -> memref<2x2xi32, strided<[1, 2]>> {
  %m = memref.alloc() : memref<2x2xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<2x2xi32>)
  %r = memref.transpose %m (i, j) -> (j, i) : memref<2x2xi32> to memref<2x2xi32, strided<[1, 2]>>
  return %r : memref<2x2xi32, strided<[1, 2]>>
}

// -----

// A buffer is reached only through memory.
// call: [7, 40] -> [7, 0]
func.func @main(%x: i32, %n: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %box = memref.alloca() : memref<memref<?xi32>>
  %m = memref.alloc(%n) : memref<?xi32>
  memref.store %x, %m[%c0] : memref<?xi32>
  memref.store %m, %box[] : memref<memref<?xi32>>
  %o = memref.alloc(%n) : memref<?xi32>
  memref.store %z, %o[%c0] : memref<?xi32>
  %v = memref.load %box[] : memref<memref<?xi32>>
  %r = memref.load %v[%c0] : memref<?xi32>
  %s = memref.load %o[%c0] : memref<?xi32>
  return %r, %s : i32, i32
}

// -----

// An unpack only drops padding.
// call: [[[[1, 2, 3, 4]]]] -> [[[1], [2], [3]]]
func.func @main(%t: tensor<1x1x4xi32>) -> tensor<3x1xi32> {
  %e = tensor.empty() : tensor<3x1xi32>
  %r = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [4] into %e : tensor<1x1x4xi32> -> tensor<3x1xi32>
  return %r : tensor<3x1xi32>
}

// -----

// The operands of a softmax differ in their types.
// call: [[1.0, 1.0], [0.0, 0.0]] -> [[0.5, 0.5]]
func.func @main(%a: tensor<2xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.softmax dimension(0) ins(%a : tensor<2xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// A generic runs only for its side effects.
// call: [[1, 2], 0] -> [3, [1, 4]]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>, %sum: memref<i32>) -> (i32, tensor<2xi32>) {
  %unused = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : tensor<2xi32>) {
  ^bb0(%x: i32):
    %old = memref.atomic_rmw addi %x, %sum[] : (i32, memref<i32>) -> i32
    linalg.yield %old : i32
  } -> tensor<2xi32>
  %b = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : tensor<2xi32>) {
  ^bb0(%x: i32):
    %y = arith.muli %x, %x : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  %r = memref.load %sum[] : memref<i32>
  return %r, %b : i32, tensor<2xi32>
}
