// pass: convert-scf-to-cf
// fault: It puts several blocks into the region of an op that allows only one.
// kind: invalid-ir
// upstream: reported in #217895
// call: [] -> [3]
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 3 iter_args(%sum = %c0) -> index {
    %x = scf.execute_region -> index {
      scf.yield %i : index
    }
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}
