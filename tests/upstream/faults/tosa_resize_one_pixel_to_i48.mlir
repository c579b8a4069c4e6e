// pass: func.func(tosa-to-linalg)
// rule: tosa.resize
// fault: Multiplies a single pixel of i48 by numerators of i32.
// kind: invalid-ir
// upstream: not found
// call: [[[[[10]]]]] -> [[[[[40]]]]]
func.func @main(%x: tensor<1x1x1x1xi16>) -> tensor<1x1x1x1xi48> {
  %a = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %o, %o {mode = BILINEAR} : (tensor<1x1x1x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xi48>
  return %r : tensor<1x1x1x1xi48>
}
