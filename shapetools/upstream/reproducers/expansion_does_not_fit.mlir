// kind: crash, on an absurd program
// upstream: not found
// call: [[1, 2, 3, 4]] -> "undefined"
func.func @main(%m: memref<4xi8>) -> memref<?x2xi8> {
  %n = arith.constant -2 : index
  %any = memref.cast %m : memref<4xi8> to memref<?xi8>
  %v = memref.expand_shape %any [[0, 1]] output_shape [%n, 2] : memref<?xi8> into memref<?x2xi8>
  return %v : memref<?x2xi8>
}

// -----

// call: [[1, 2, 3, 4]] -> "undefined"
func.func @main(%m: memref<4xi8>) -> memref<?x2xi8> {
  %n = arith.constant 3 : index
  %any = memref.cast %m : memref<4xi8> to memref<?xi8>
  %v = memref.expand_shape %any [[0, 1]] output_shape [%n, 2] : memref<?xi8> into memref<?x2xi8>
  return %v : memref<?x2xi8>
}

// -----

// call: [[1, 2], 1] -> "undefined"
func.func @main(%m: memref<?xi8>, %n: index) -> memref<?x?xi8> {
  %least = arith.constant -9223372036854775808 : index
  %cube = memref.expand_shape %m [[0, 1, 2]] output_shape [%least, %n, 2] : memref<?xi8> into memref<?x?x2xi8>
  %r = memref.collapse_shape %cube [[0], [1, 2]] : memref<?x?x2xi8> into memref<?x?xi8>
  return %r : memref<?x?xi8>
}

// -----

// near miss
func.func @main(%m: memref<4xi8>) -> memref<?x2xi8> {
  %n = arith.constant 2 : index
  %any = memref.cast %m : memref<4xi8> to memref<?xi8>
  %v = memref.expand_shape %any [[0, 1]] output_shape [%n, 2] : memref<?xi8> into memref<?x2xi8>
  return %v : memref<?x2xi8>
}
