// pass: func.func(tosa-to-linalg)
// rule: tosa.resize
// fault: Finds the nearest pixel in the precision of the elements, where 1023/2047 rounds to a half.
// kind: wrong-value
// upstream: not found
// call: [[[[[10], [20]]]]] -> [[[[[10.0], [10.0], [20.0]]]]]
func.func @main(%x: tensor<1x1x2x1xbf16>) -> tensor<1x1x3x1xbf16> {
  %a = tosa.const_shape {values = dense<[1, 1, 2047, 1023]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %b = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %o, %b {mode = NEAREST_NEIGHBOR} : (tensor<1x1x2x1xbf16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x3x1xbf16>
  return %r : tensor<1x1x3x1xbf16>
}
