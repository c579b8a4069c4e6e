// kind: crash
// upstream: not found
// call: [[[1, 2], [3, 4]], 1] -> [1]
func.func @main(%m: memref<2x2xi8>, %rows: index) -> i8 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[0, 0] [%rows, 2] [2, 1] : memref<2x2xi8> to memref<?x2xi8, strided<[4, 1]>>
  %any = memref.cast %v : memref<?x2xi8, strided<[4, 1]>> to memref<?x2xi8, strided<[?, 1]>>
  %flat = memref.collapse_shape %any [[0, 1]] : memref<?x2xi8, strided<[?, 1]>> into memref<?xi8, strided<[1]>>
  %r = memref.load %flat[%c0] : memref<?xi8, strided<[1]>>
  return %r : i8
}

// -----

// near miss
func.func @main(%m: memref<2x2xi8>, %rows: index) -> i8 {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[0, 0] [%rows, 2] [1, 1] : memref<2x2xi8> to memref<?x2xi8, strided<[2, 1]>>
  %any = memref.cast %v : memref<?x2xi8, strided<[2, 1]>> to memref<?x2xi8, strided<[?, 1]>>
  %flat = memref.collapse_shape %any [[0, 1]] : memref<?x2xi8, strided<[?, 1]>> into memref<?xi8, strided<[1]>>
  %r = memref.load %flat[%c0] : memref<?xi8, strided<[1]>>
  return %r : i8
}
