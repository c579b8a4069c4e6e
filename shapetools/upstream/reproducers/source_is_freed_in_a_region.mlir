// kind: wrong-value
// upstream: not found
// call: [7, true] -> [7]
func.func @main(%x: i32, %c: i1) -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %copy = bufferization.clone %m : memref<i32> to memref<i32>
  scf.if %c {
    memref.dealloc %m : memref<i32>
  }
  %r = memref.load %copy[] : memref<i32>
  memref.dealloc %copy : memref<i32>
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32, %c: i1) -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  %copy = bufferization.clone %m : memref<i32> to memref<i32>
  scf.if %c {
    vector.print %x : i32
  }
  %r = memref.load %copy[] : memref<i32>
  memref.dealloc %copy : memref<i32>
  return %r : i32
}
