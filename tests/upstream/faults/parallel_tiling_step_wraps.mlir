// pass: func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=2})
// fault: It multiplies the step by the tile size, which can wrap.
// kind: wrong-value
// upstream: not found
// call: [[0, 0, 0, 0, 0, 0], 4611686018427387904] -> [3]
func.func @main(%m: memref<6xindex>, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%step) {
    memref.store %c3, %m[%i] : memref<6xindex>
  }
  %r = memref.load %m[%c0] : memref<6xindex>
  return %r : index
}
