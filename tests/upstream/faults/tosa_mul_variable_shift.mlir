// pass: func.func(tosa-to-linalg)
// rule: tosa.mul
// fault: Computes in 32 bits whenever the shift is not constant, whatever the type is.
// kind: invalid-ir
// upstream: not found
// call: [[3], [0]] -> [[9]]
func.func @main(%x: tensor<1xi8>, %shift: tensor<1xi8>) -> tensor<1xi8> {
  %r = tosa.mul %x, %x, %shift : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
