// pass: func.func(optimize-allocation-liveness)
// fault: It crashes where an alias of a buffer is used in a later block.
// kind: crash
// upstream: reported in #205982
// call: [7] -> [7]
func.func @main(%x: i32) -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %r = memref.load %m[] : memref<i32>
  memref.dealloc %m : memref<i32>
  cf.br ^end(%m : memref<i32>)
^end(%stale: memref<i32>):
  %rank = memref.rank %stale : memref<i32>
  return %r : i32
}
