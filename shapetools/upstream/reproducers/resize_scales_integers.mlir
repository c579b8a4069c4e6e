// kind: wrong-value
// upstream: not found
// call: [[[[[1]], [[2]]]]] -> [[[[[2]], [[4]]]]]
func.func @main(%x: tensor<1x2x1x1xi32>) -> tensor<1x2x1x1xi32> {
  %a = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %b = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %b, %b {mode = BILINEAR} : (tensor<1x2x1x1xi32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x1x1xi32>
  return %r : tensor<1x2x1x1xi32>
}

// -----

// near miss
func.func @main(%x: tensor<1x2x1x1xi32>) -> tensor<1x2x1x1xi32> {
  %scale = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %none, %none {mode = NEAREST_NEIGHBOR} : (tensor<1x2x1x1xi32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x1x1xi32>
  return %r : tensor<1x2x1x1xi32>
}
