// pass: scf-forall-to-parallel
// fault: It passes a negative step, which the verifier has let through, on to `scf.parallel`.
// kind: invalid-ir, on an absurd program
// upstream: not found
func.func @main(%n: index) {
  scf.forall (%i) = (0) to (%n) step (-1) {
  }
  return
}
