// kind: crash
// upstream: not found
// call: [[[1, 2], [3, 4]]] -> [3]
func.func @main(%m: memref<2x2xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<2x2xi8> to memref<?x2xi8>
  %v = memref.subview %any[1, 0] [1, 2] [0, 1] : memref<?x2xi8> to memref<2xi8, strided<[1], offset: 2>>
  %r = memref.load %v[%c0] : memref<2xi8, strided<[1], offset: 2>>
  return %r : i8
}

// -----

// near miss
func.func @main(%m: memref<2x2xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<2x2xi8> to memref<?x2xi8>
  %v = memref.subview %any[1, 0] [1, 2] [1, 1] : memref<?x2xi8> to memref<2xi8, strided<[1], offset: 2>>
  %r = memref.load %v[%c0] : memref<2xi8, strided<[1], offset: 2>>
  return %r : i8
}
