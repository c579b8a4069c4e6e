// pass: func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=2 no-min-max-bounds=true})
// fault: The test for the last tile multiplies the inner induction variable by the step, which it already includes.
// kind: wrong-value
// upstream: reported in #203693
// call: [[0, 0, 0, 0, 0, 0], 2] -> [3]
func.func @main(%m: memref<6xindex>, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%step) {
    memref.store %c3, %m[%i] : memref<6xindex>
  }
  %r = memref.load %m[%c2] : memref<6xindex>
  return %r : index
}
