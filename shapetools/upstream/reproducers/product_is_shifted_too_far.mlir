// kind: crash, on an absurd program
// upstream: not found
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() {values = dense<8> : tensor<1xi32>} : () -> tensor<1xi32>
  %b = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<100> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// near miss
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() {values = dense<8> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %a, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
