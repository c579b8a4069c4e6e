// pass: func.func(tosa-to-linalg)
// rule: tosa.cast
// fault: Truncates between bf16 and f16, which have the same width.
// kind: invalid-ir
// upstream: not found
// call: [[1.0, 2.0]] -> [[1.0, 2.0]]
func.func @main(%x: tensor<2xf32>) -> tensor<2xf16> {
  %y = tosa.cast %x : (tensor<2xf32>) -> tensor<2xbf16>
  %r = tosa.cast %y : (tensor<2xbf16>) -> tensor<2xf16>
  return %r : tensor<2xf16>
}
