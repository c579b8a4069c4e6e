// kind: wrong-value
// upstream: not found
// call: [[[1, 2], [3, 4]]] -> [2]
func.func @main(%m: memref<2x2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %any = memref.cast %m : memref<2x2xi32> to memref<2x2xi32, strided<[?, ?]>>
  %t = memref.transpose %any (i, j) -> (j, i) : memref<2x2xi32, strided<[?, ?]>> to memref<2x2xi32, strided<[?, ?]>>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = memref.reinterpret_cast %t to offset: [0], sizes: [2, 2], strides: [%c2, %c1]
      : memref<2x2xi32, strided<[?, ?]>> to memref<2x2xi32, strided<[?, ?]>>
  %r = memref.load %v[%c0, %c1] : memref<2x2xi32, strided<[?, ?]>>
  return %r : i32
}

// -----

// near miss
func.func @main(%m: memref<2xi32>) -> memref<2xi32> {
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<2xi32> to memref<2xi32>
  return %r : memref<2xi32>
}
