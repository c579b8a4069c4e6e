// pass: func.func(tosa-to-linalg)
// rule: tosa.resize
// fault: Does not multiply a single integer pixel by the numerators if the element type stays the same.
// kind: wrong-value
// upstream: not found
// call: [[[[[10]]]]] -> [[[[[40], [40]], [[40], [40]]]]]
func.func @main(%x: tensor<1x1x1x1xi32>) -> tensor<1x2x2x1xi32> {
  %a = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %b = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %o, %b {mode = BILINEAR} : (tensor<1x1x1x1xi32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x2x1xi32>
  return %r : tensor<1x2x2x1xi32>
}
