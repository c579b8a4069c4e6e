// pass: func.func(tosa-to-linalg)
// rule: tosa.cast
// fault: Compares with an infinity that f8E4M3FN does not have, so that every number saturates.
// kind: wrong-value
// upstream: not found
// refused: no pass of the pipeline lowers
// call: [[1.0, 2.0]] -> [[1, 2]]
func.func @main(%x: tensor<2xf32>) -> tensor<2xi32> {
  %y = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf8E4M3FN>
  %r = tosa.cast %y : (tensor<2xf8E4M3FN>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
