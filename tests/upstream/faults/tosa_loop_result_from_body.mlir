// pass: func.func(tosa-infer-shapes)
// rule: tosa.while_loop
// fault: Takes the shape of a result from the body alone, though the body may never run.
// kind: wrong-value
// upstream: not found
// refused: cannot lower this 'tosa.while_loop'
// call: [[1, 2], [3, 4, 5], false] -> [[1, 2]]
func.func @main(%x: tensor<?xi32>, %y: tensor<3xi32>, %again: tensor<i1>) -> tensor<?xi32> {
  %r = tosa.while_loop (%carried = %x) : (tensor<?xi32>) -> tensor<?xi32> {
    tosa.yield %again : tensor<i1>
  } do {
  ^bb0(%carried: tensor<?xi32>):
    tosa.yield %y : tensor<3xi32>
  }
  return %r : tensor<?xi32>
}
