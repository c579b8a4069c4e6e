// pass: func.func(tosa-to-linalg)
// rule: tosa.resize
// fault: Rounds a negative position towards zero for integers, and so extrapolates before the first pixel.
// kind: wrong-value
// upstream: fixed in #193821
// call: [[[[[10], [20]]]]] -> [[[[[40], [50], [70], [80]]]]]
func.func @main(%x: tensor<1x1x2x1xi8>) -> tensor<1x1x4x1xi32> {
  %a = tosa.const_shape {values = dense<[1, 1, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %b = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %o, %b {mode = BILINEAR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x4x1xi32>
  return %r : tensor<1x1x4x1xi32>
}
