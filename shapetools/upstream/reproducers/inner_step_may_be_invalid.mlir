// kind: wrong-value
// upstream: not found
// call: [0, 0, [7]] -> [7]
func.func @main(%n: index, %step: index, %m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%step) {
      memref.store %n, %m[%c0] : memref<1xindex>
    }
  }
  %r = memref.load %m[%c0] : memref<1xindex>
  return %r : index
}

// -----

// near miss
func.func @main(%n: index, %step: index, %m: memref<1xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      memref.store %n, %m[%c0] : memref<1xindex>
    }
  }
  %r = memref.load %m[%c0] : memref<1xindex>
  return %r : index
}
