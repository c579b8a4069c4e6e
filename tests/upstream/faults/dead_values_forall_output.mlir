// pass: remove-dead-values
// rule: scf.forall
// fault: It takes a shared output that the body does not use for dead, and makes the result poison.
// kind: wrong-value
// upstream: not found
// call: [[1, 2]] -> [[1, 2]]
func.func @main(%t: tensor<2xi32>) -> tensor<2xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
    }
  }
  return %r : tensor<2xi32>
}
