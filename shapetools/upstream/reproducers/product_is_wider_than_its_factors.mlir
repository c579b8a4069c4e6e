// kind: wrong-value
// upstream: not found
// call: [] -> [[10000]]
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() {values = dense<100> : tensor<1xi8>} : () -> tensor<1xi8>
  %b = "tosa.const"() {values = dense<100> : tensor<1xi8>} : () -> tensor<1xi8>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// call: [] -> [[-6]]
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() {values = dense<-2> : tensor<1xi8>} : () -> tensor<1xi8>
  %b = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// near miss
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %b = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// call: [] -> [[1]]
func.func @main() -> tensor<1xi64> {
  %a = "tosa.const"() {values = dense<true> : tensor<1xi1>} : () -> tensor<1xi1>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %a, %shift : (tensor<1xi1>, tensor<1xi1>, tensor<1xi8>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}
