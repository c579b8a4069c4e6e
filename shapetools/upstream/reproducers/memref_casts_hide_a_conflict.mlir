// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2]] -> "undefined"
func.func @main(%m: memref<2xi8>) -> memref<3xi8> {
  %any = memref.cast %m : memref<2xi8> to memref<?xi8>
  %r = memref.cast %any : memref<?xi8> to memref<3xi8>
  return %r : memref<3xi8>
}

// -----

// call: [[1, 2], [1, 2, 3]] -> "undefined"
func.func @main(%a: memref<2xi8>, %b: memref<3xi8>) {
  %any = memref.cast %a : memref<2xi8> to memref<?xi8>
  memref.copy %any, %b : memref<?xi8> to memref<3xi8>
  return
}

// -----

// near miss
func.func @main(%a: memref<2xi8>, %b: memref<2xi8>) {
  %any = memref.cast %a : memref<2xi8> to memref<?xi8>
  memref.copy %any, %b : memref<?xi8> to memref<2xi8>
  return
}
