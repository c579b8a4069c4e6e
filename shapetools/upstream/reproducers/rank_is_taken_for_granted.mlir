// kind: crash
// upstream: not found
// not compiled: the image is unranked
// call: [[[[[1.0]]]]] -> [[[[[1.0]]]]]
func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
  %a = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %b = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %b, %b {mode = BILINEAR} : (tensor<*xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

// not compiled: the operand is unranked
// call: [[100]] -> [[7]]
func.func @main(%x: tensor<*xi8>) -> tensor<*xi8> {
  %r = tosa.clamp %x {min_val = 0 : i8, max_val = 7 : i8} : (tensor<*xi8>) -> tensor<*xi8>
  return %r : tensor<*xi8>
}

// -----

// call: [[1, 2, 3, 4]] -> [[2, 3, 4]]
func.func @main(%x: tensor<4xi32>) -> tensor<*xi32> {
  %a = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %b = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %a, %b : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<*xi32>
  return %r : tensor<*xi32>
}

// -----

// near miss
func.func @main(%x: tensor<4xi32>) -> tensor<3xi32> {
  %start = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}
