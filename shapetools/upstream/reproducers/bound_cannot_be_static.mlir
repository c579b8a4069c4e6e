// kind: crash, on an absurd program
// upstream: reported in #223609
func.func @main(%m: memref<?xi8>, %e: i8) {
  %p = ub.poison : index
  scf.forall (%i) in (%p) {
    memref.store %e, %m[%i] : memref<?xi8>
  }
  return
}

// -----

// near miss
func.func @main(%m: memref<?xi8>, %e: i8) {
  %p = arith.constant 4 : index
  scf.forall (%i) in (%p) {
    memref.store %e, %m[%i] : memref<?xi8>
  }
  return
}
