// kind: wrong-value
// upstream: fixed in #172695
// call: [] -> [[true]]
func.func @main() -> tensor<1xi1> {
  %a = "tosa.const"() {values = dense<200> : tensor<1xui8>} : () -> tensor<1xui8>
  %b = "tosa.const"() {values = dense<7> : tensor<1xui8>} : () -> tensor<1xui8>
  %r = tosa.greater %a, %b : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xi1>
  return %r : tensor<1xi1>
}

// -----

// call: [] -> [[true]]
func.func @main() -> tensor<1xi1> {
  %a = "tosa.const"() {values = dense<200> : tensor<1xui8>} : () -> tensor<1xui8>
  %b = "tosa.const"() {values = dense<7> : tensor<1xui8>} : () -> tensor<1xui8>
  %r = tosa.greater_equal %a, %b : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xi1>
  return %r : tensor<1xi1>
}

// -----

// not compiled: upstream cannot lower it either
// call: [] -> [[2000000000]]
func.func @main() -> tensor<1xui32> {
  %a = "tosa.const"() {values = dense<4000000000> : tensor<1xui32>} : () -> tensor<1xui32>
  %b = "tosa.const"() {values = dense<2> : tensor<1xui32>} : () -> tensor<1xui32>
  %shift = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<1xui32>, tensor<1xui32>, tensor<1xi8>) -> tensor<1xui32>
  return %r : tensor<1xui32>
}

// -----

// near miss
func.func @main() -> tensor<1xi1> {
  %a = "tosa.const"() {values = dense<100> : tensor<1xui8>} : () -> tensor<1xui8>
  %b = "tosa.const"() {values = dense<7> : tensor<1xui8>} : () -> tensor<1xui8>
  %r = tosa.greater %a, %b : (tensor<1xui8>, tensor<1xui8>) -> tensor<1xi1>
  return %r : tensor<1xi1>
}
