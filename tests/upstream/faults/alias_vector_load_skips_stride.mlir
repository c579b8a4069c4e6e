// pass: fold-memref-alias-ops
// rule: LoadOpOfSubViewOpFolder<vector.load>
// fault: It folds a subview with a stride into a load of several rows, which then reads adjacent rows.
// kind: wrong-value
// upstream: not found
// call: [[[1], [2], [3]]] -> [3]
func.func @main(%m: memref<3x1xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %even = memref.subview %m[0, 0] [2, 1] [2, 1] : memref<3x1xi32> to memref<2x1xi32, strided<[2, 1]>>
  %v = vector.load %even[%c0, %c0] : memref<2x1xi32, strided<[2, 1]>>, vector<2x1xi32>
  %r = vector.extract %v[1, 0] : i32 from vector<2x1xi32>
  return %r : i32
}
