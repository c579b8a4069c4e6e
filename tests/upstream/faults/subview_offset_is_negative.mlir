// pass: expand-strided-metadata
// rule: SubviewFolder
// fault: It makes a negative offset static, even in a branch that never runs.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2], false] -> [1]
func.func @main(%m: memref<2xi32>, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %back = arith.constant -1 : index
  %x = memref.load %m[%c0] : memref<2xi32>
  scf.if %c {
    %v = memref.subview %m[%back] [1] [1] : memref<2xi32> to memref<1xi32, strided<[1], offset: ?>>
    memref.store %x, %v[%c0] : memref<1xi32, strided<[1], offset: ?>>
  }
  return %x : i32
}
