// pass: func.func(promote-buffers-to-stack)
// fault: It puts a buffer on the stack, though the program frees the buffer through an alias.
// kind: wrong-value
// upstream: not found
// call: [7, true] -> [7]
func.func @main(%x: i32, %c: i1) -> i32 {
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  %m = arith.select %c, %a, %b : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %r = memref.load %m[] : memref<i32>
  memref.dealloc %m : memref<i32>
  return %r : i32
}
