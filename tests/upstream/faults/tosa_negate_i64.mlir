// pass: func.func(tosa-to-linalg)
// rule: tosa.negate
// fault: Overflows when it chooses a wider type for an i64, and extends to i16.
// kind: invalid-ir
// upstream: not found
// call: [[-5000000000]] -> [[5000000000]]
func.func @main(%x: tensor<1xi64>) -> tensor<1xi64> {
  %zp = "tosa.const"() {values = dense<0> : tensor<1xi64>} : () -> tensor<1xi64>
  %r = tosa.negate %x, %zp, %zp : (tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}
