// pass: func.func(tosa-to-linalg-named)
// rule: tosa.max_pool2d
// fault: Gives its start value for a window of only NaNs if `nan_mode` is IGNORE.
// kind: wrong-value
// upstream: not found
// call: [[[[[NaN], [NaN]]]]] -> [[[[[NaN]]]]]
func.func @main(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, nan_mode = IGNORE} : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
}
