// pass: lower-affine
// rule: AffineParallelLowering
// fault: It passes a negative step, which the verifier has let through, on to `scf.parallel`.
// kind: invalid-ir, on an absurd program
// upstream: not found
// refused: step
func.func @main(%m: memref<4xindex>) {
  affine.parallel (%i) = (0) to (4) step (-1) {
    affine.store %i, %m[%i] : memref<4xindex>
  }
  return
}
