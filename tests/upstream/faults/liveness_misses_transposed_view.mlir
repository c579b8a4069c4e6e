// pass: func.func(optimize-allocation-liveness)
// rule: memref.transpose
// fault: It does not know that a transpose is a view, and frees the buffer before the view is read.
// kind: wrong-value
// upstream: fixed in #215331
// call: [7, 1] -> [7]
func.func @main(%x: i32, %at: index) -> i32 {
  %m = memref.alloc() : memref<2x2xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<2x2xi32>)
  %t = memref.transpose %m (i, j) -> (j, i) : memref<2x2xi32> to memref<2x2xi32, strided<[1, 2]>>
  %r = memref.load %t[%at, %at] : memref<2x2xi32, strided<[1, 2]>>
  memref.dealloc %m : memref<2x2xi32>
  return %r : i32
}
