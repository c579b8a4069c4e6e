// pass: convert-vector-to-llvm
// rule: vector.maskedload, maskedstore, expandload, compressstore
// fault: Accesses adjacent elements, whatever the stride of the memref's last axis.
// kind: wrong-value
// upstream: fixed in #216485
// call: [[1, 2, 3, 4, 5, 6], [true, true], [8, 9]] -> [[1, 3]]
func.func @main(%m: memref<6xi32>, %mask: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %s = memref.subview %m[0] [3] [2] : memref<6xi32> to memref<3xi32, strided<[2]>>
  %r = vector.maskedload %s[%c0], %mask, %p : memref<3xi32, strided<[2]>>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
