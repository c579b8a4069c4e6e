// pass: func.func(tosa-to-linalg)
// rule: tosa.argmax, tosa.reverse and the reductions
// fault: Assumes that the result is dynamic exactly where the operand is.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.argmax'
// call: [[[1.0, 2.0]]] -> [[1]]
func.func @main(%x: tensor<?x2xf32>) -> tensor<1xi32> {
  %r = tosa.argmax %x {axis = 1 : i32} : (tensor<?x2xf32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
