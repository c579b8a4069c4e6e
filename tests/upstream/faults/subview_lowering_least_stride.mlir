// pass: expand-strided-metadata
// rule: SubviewFolder
// fault: It makes a constant stride of -2^63 static, where that number means dynamic.
// kind: invalid-ir
// upstream: not found
// known
// call: [[5, 6]] -> [5]
func.func @main(%m: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %step = arith.constant -9223372036854775808 : index
  %v = memref.subview %m[0] [1] [%step] : memref<2xi32> to memref<1xi32, strided<[?]>>
  %r = memref.load %v[%c0] : memref<1xi32, strided<[?]>>
  return %r : i32
}
