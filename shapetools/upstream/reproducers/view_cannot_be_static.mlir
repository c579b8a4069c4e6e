// kind: crash
// upstream: reported in #223336
// call: [[5, 6, 7, 8]] -> [5]
func.func @main(%m: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %step = arith.constant -9223372036854775808 : index
  %v = memref.subview %m[0] [1] [%step] : memref<4xi32> to memref<1xi32, strided<[?]>>
  %r = memref.load %v[%c0] : memref<1xi32, strided<[?]>>
  return %r : i32
}

// -----

func.func @main(%m: memref<?xi8>, %n: index) -> memref<?xi8, strided<[1], offset: ?>> {
  %p = ub.poison : index
  %r = memref.subview %m[%p] [%n] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: ?>>
  return %r : memref<?xi8, strided<[1], offset: ?>>
}

// -----

// near miss
func.func @main(%m: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %step = arith.constant 2 : index
  %v = memref.subview %m[0] [1] [%step] : memref<4xi32> to memref<1xi32, strided<[?]>>
  %r = memref.load %v[%c0] : memref<1xi32, strided<[?]>>
  return %r : i32
}
