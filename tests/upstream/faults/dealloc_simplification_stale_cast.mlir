// pass: buffer-deallocation-simplification
// fault: Its alias analysis still refers to a memref.cast that the folder has erased.
// kind: crash
// upstream: fixed in #210105
// call: [[3, 4], true] -> [3]
func.func @main(%m: memref<2xi32>, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %fresh = memref.alloc() : memref<2xi32>
  memref.copy %m, %fresh : memref<2xi32> to memref<2xi32>
  %loose = memref.cast %m : memref<2xi32> to memref<?xi32>
  %tight = memref.cast %loose : memref<?xi32> to memref<2xi32>
  %either = scf.if %c -> memref<2xi32> {
    scf.yield %tight : memref<2xi32>
  } else {
    scf.yield %fresh : memref<2xi32>
  }
  %kept = bufferization.dealloc (%fresh : memref<2xi32>) if (%c) retain (%either : memref<2xi32>)
  %r = memref.load %either[%c0] : memref<2xi32>
  return %r : i32
}
