// pass: fold-memref-alias-ops
// rule: SubViewOfSubViewFolder
// fault: It makes the offset of two joined subviews static, and keeps the type with a dynamic offset.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3, 4]] -> [[3]]
func.func @main(%m: memref<4xi32>) -> memref<1xi32, strided<[1], offset: ?>> {
  %c1 = arith.constant 1 : index
  %a = memref.subview %m[%c1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: ?>>
  %r = memref.subview %a[1] [1] [1] : memref<3xi32, strided<[1], offset: ?>> to memref<1xi32, strided<[1], offset: ?>>
  return %r : memref<1xi32, strided<[1], offset: ?>>
}
