// kind: wrong-value
// upstream: not found
// call: [] -> [[1.0]]
func.func @main() -> tensor<1xf32> {
  %x = "tosa.const"() {values = dense<true> : tensor<1xi1>} : () -> tensor<1xi1>
  %r = tosa.cast %x : (tensor<1xi1>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

// call: [] -> [[true]]
func.func @main() -> tensor<1xi1> {
  %x = "tosa.const"() {values = dense<0.25> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xi1>
  return %r : tensor<1xi1>
}

// -----

// near miss
func.func @main() -> tensor<1xf32> {
  %x = "tosa.const"() {values = dense<false> : tensor<1xi1>} : () -> tensor<1xi1>
  %r = tosa.cast %x : (tensor<1xi1>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

// near miss
func.func @main() -> tensor<1xf32> {
  %x = "tosa.const"() {values = dense<-1> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.cast %x : (tensor<1xi8>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

// not compiled: nothing compares 8-bit floats
// call: [] -> [[true]]
func.func @main() -> tensor<1xi1> {
  %x = "tosa.const"() {values = dense<0.5> : tensor<1xf8E5M2>} : () -> tensor<1xf8E5M2>
  %r = tosa.cast %x : (tensor<1xf8E5M2>) -> tensor<1xi1>
  return %r : tensor<1xi1>
}
