// kind: crash
// upstream: not found
func.func @main() -> tensor<1xf4E2M1FN> {
  %x = "tosa.const"() {values = dense<0x7FC00000> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf4E2M1FN>
  return %r : tensor<1xf4E2M1FN>
}

// -----

// not compiled: nothing lowers this type
// call: [] -> [[6.0]]
func.func @main() -> tensor<1xf4E2M1FN> {
  %x = "tosa.const"() {values = dense<0.0> : tensor<1xf4E2M1FN>} : () -> tensor<1xf4E2M1FN>
  %r = tosa.reciprocal %x : (tensor<1xf4E2M1FN>) -> tensor<1xf4E2M1FN>
  return %r : tensor<1xf4E2M1FN>
}

// -----

func.func @main() -> tensor<1xf8E8M0FNU> {
  %a = "tosa.const"() {values = dense<1.0> : tensor<1xf8E8M0FNU>} : () -> tensor<1xf8E8M0FNU>
  %b = "tosa.const"() {values = dense<2.0> : tensor<1xf8E8M0FNU>} : () -> tensor<1xf8E8M0FNU>
  %r = tosa.sub %a, %b : (tensor<1xf8E8M0FNU>, tensor<1xf8E8M0FNU>) -> tensor<1xf8E8M0FNU>
  return %r : tensor<1xf8E8M0FNU>
}

// -----

// near miss
func.func @main() -> tensor<1xf4E2M1FN> {
  %x = "tosa.const"() {values = dense<2.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf4E2M1FN>
  return %r : tensor<1xf4E2M1FN>
}
