// kind: wrong-value
// upstream: not found
// call: [0] -> [10]
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %count = memref.alloca() : memref<i32>
  memref.store %x, %count[] : memref<i32>
  scf.forall (%i) = (-5000000000000000000) to (5000000000000000000) step (1000000000000000000) {
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  }
  %r = memref.load %count[] : memref<i32>
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %count = memref.alloca() : memref<i32>
  memref.store %x, %count[] : memref<i32>
  scf.forall (%i) = (-5000000000000000000) to (-4999999999999999999) step (1000000000000000000) {
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  }
  %r = memref.load %count[] : memref<i32>
  return %r : i32
}
