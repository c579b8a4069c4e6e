// kind: wrong-value
// upstream: not found
// not compiled: upstream cannot lower it either
// call: [] -> [[4]]
func.func @main() -> tensor<1xi64> {
  %a = "tosa.const"() {values = dense<8> : tensor<1xi32>} : () -> tensor<1xi32>
  %b = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}

// -----

// near miss
func.func @main() -> tensor<1xi64> {
  %a = "tosa.const"() {values = dense<8> : tensor<1xi32>} : () -> tensor<1xi32>
  %b = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}
