// pass: func.func(tosa-to-linalg)
// rule: tosa.identity
// fault: Replaces the op with its operand, which has another type.
// kind: invalid-ir
// upstream: not found
// call: [[2, 1]] -> [[2, 1]]
func.func @main(%x: tensor<2xi8>) -> tensor<?xi8> {
  %r = tosa.identity %x : (tensor<2xi8>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}
