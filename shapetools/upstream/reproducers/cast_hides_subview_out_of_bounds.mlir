// kind: invalid-ir
// upstream: not found
// call: [[1, 2], 0] -> [[]]
func.func @main(%m: memref<2xi8>, %n: index) -> memref<?xi8, strided<[1], offset: 2>> {
  %any = memref.cast %m : memref<2xi8> to memref<?xi8>
  %r = memref.subview %any[2] [%n] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: 2>>
  return %r : memref<?xi8, strided<[1], offset: 2>>
}

// -----

// near miss
func.func @main(%m: memref<2xi8>, %n: index) -> memref<?xi8, strided<[1], offset: 1>> {
  %any = memref.cast %m : memref<2xi8> to memref<?xi8>
  %r = memref.subview %any[1] [%n] [1] : memref<?xi8> to memref<?xi8, strided<[1], offset: 1>>
  return %r : memref<?xi8, strided<[1], offset: 1>>
}
