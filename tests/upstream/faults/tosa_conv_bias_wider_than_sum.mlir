// pass: func.func(tosa-to-linalg-named)
// rule: tosa.conv2d
// fault: Extends a bias that is wider than the accumulator.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.conv2d'
func.func @main(%x: tensor<1x1x1x1xf64>, %w: tensor<1x1x1x1xf64>, %b: tensor<1xf64>) -> tensor<1x1x1x1xf64> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf64>} : () -> tensor<1xf64>
  %r = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x1xf64>, tensor<1x1x1x1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<1x1x1x1xf64>
  return %r : tensor<1x1x1x1xf64>
}
