// pass: sccp
// rule: scf.forall
// fault: It replaces a shared output with its constant initial value, even as the destination of an insertion.
// kind: invalid-ir
// upstream: not found
// call: [[7]] -> [[7, 7, 3]]
func.func @main(%s: tensor<1xi32>) -> tensor<3xi32> {
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<3xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %out[%i] [1] [1] : tensor<1xi32> into tensor<3xi32>
    }
  }
  return %r : tensor<3xi32>
}
