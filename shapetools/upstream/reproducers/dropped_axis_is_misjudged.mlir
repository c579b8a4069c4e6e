// kind: wrong-value
// upstream: fixed in #184334
// call: [[[[1], [2], [3]]], 2] -> [2]
func.func @main(%m: memref<1x3x1xi32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %any = memref.cast %m : memref<1x3x1xi32> to memref<?x?x?xi32, strided<[?, ?, ?], offset: ?>>
  %view = memref.subview %any[0, 0, 0] [1, %n, 1] [1, 1, 1] : memref<?x?x?xi32, strided<[?, ?, ?], offset: ?>> to memref<1x?xi32, strided<[?, ?], offset: ?>>
  %r = memref.dim %view, %c1 : memref<1x?xi32, strided<[?, ?], offset: ?>>
  return %r : index
}

// -----

// call: [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]], 2] -> [2]
func.func @main(%m: memref<2x2x2xi32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[0, 0, 0] [1, 1, %n] [3, 3, 1] : memref<2x2x2xi32> to memref<1x?xi32, strided<[6, 1]>>
  %r = memref.dim %v, %c1 : memref<1x?xi32, strided<[6, 1]>>
  return %r : index
}

// -----

// near miss
func.func @main(%m: memref<2x2x2xi32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[0, 0, 0] [1, 1, %n] [1, 1, 1] : memref<2x2x2xi32> to memref<1x?xi32, strided<[2, 1]>>
  %r = memref.dim %v, %c1 : memref<1x?xi32, strided<[2, 1]>>
  return %r : index
}
