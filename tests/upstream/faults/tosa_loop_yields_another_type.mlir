// pass: func.func(tosa-to-scf)
// rule: tosa.while_loop
// fault: Keeps a yielded type that is only compatible with the carried type.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.while_loop'
func.func @main(%x: tensor<1xi32>, %y: tensor<?xi32>, %again: tensor<i1>) -> tensor<1xi32> {
  %r = tosa.while_loop (%carried = %x) : (tensor<1xi32>) -> tensor<1xi32> {
    tosa.yield %again : tensor<i1>
  } do {
  ^bb0(%carried: tensor<1xi32>):
    tosa.yield %y : tensor<?xi32>
  }
  return %r : tensor<1xi32>
}
