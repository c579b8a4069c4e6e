// pass: convert-vector-to-llvm
// rule: vector.type_cast
// fault: Reads the memory as a vector, though LLVM pads each row of the vector to a power of two.
// kind: wrong-value
// upstream: not found
// call: [[[1, 2, 3], [4, 5, 6]]] -> [[[1, 2, 3], [4, 5, 6]]]
func.func @main(%m: memref<2x3xi32>) -> vector<2x3xi32> {
  %c = vector.type_cast %m : memref<2x3xi32> to memref<vector<2x3xi32>>
  %r = memref.load %c[] : memref<vector<2x3xi32>>
  return %r : vector<2x3xi32>
}
