// pass: expand-realloc
// rule: memref.realloc
// fault: It builds the copy for growing even where the buffer shrinks, and that subview is out of bounds.
// kind: invalid-ir
// upstream: not found
// call: [7] -> [7]
func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  memref.store %x, %m[%c0] : memref<2xi32>
  %less = memref.realloc %m : memref<2xi32> to memref<1xi32>
  %r = memref.load %less[%c0] : memref<1xi32>
  return %r : i32
}
