// pass: func.func(tosa-to-linalg)
// rule: tosa.mul
// fault: Extends the sign of unsigned factors to the width of the product.
// kind: wrong-value
// upstream: not found
// call: [[200], [2]] -> [[400]]
func.func @main(%x: tensor<1xui8>, %y: tensor<1xui8>) -> tensor<1xi32> {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %y, %shift : (tensor<1xui8>, tensor<1xui8>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
