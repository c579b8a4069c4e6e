// kind: crash
// upstream: not found
// not compiled: upstream cannot add an f64 bias to an f32 sum
// call: [[[[[1.0]]]], [[[[1.0]]]], [1.0]] -> [[[[[1.0]], [[2.0]]]]]
func.func @main(%x: tensor<1x1x1x1xf64>, %w: tensor<1x1x1x1xf64>, %b: tensor<1xf64>) -> tensor<1x2x1x1xf64> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf64>} : () -> tensor<1xf64>
  %p = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %y = tosa.pad %x, %p, %zp : (tensor<1x1x1x1xf64>, !tosa.shape<8>, tensor<1xf64>) -> tensor<1x2x1x1xf64>
  %r = tosa.conv2d %y, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x2x1x1xf64>, tensor<1x1x1x1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<1x2x1x1xf64>
  return %r : tensor<1x2x1x1xf64>
}

// -----

// near miss
func.func @main(%x: tensor<1x1x1x1xf32>, %w: tensor<1x1x1x1xf32>, %b: tensor<1xf32>) -> tensor<1x2x1x1xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %p = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %y = tosa.pad %x, %p, %zp : (tensor<1x1x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
  %r = tosa.conv2d %y, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x2x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
  return %r : tensor<1x2x1x1xf32>
}
