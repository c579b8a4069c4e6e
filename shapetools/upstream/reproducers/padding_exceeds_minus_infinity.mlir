// kind: wrong-value
// upstream: not found
// call: [[[[[-Infinity]]]]] -> [[[[[-65504.0]]]]]
func.func @main(%x: tensor<1x1x1x1xf16>) -> tensor<1x1x1x1xf16> {
  %least = "tosa.const"() {values = dense<-65504.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %amounts = tosa.const_shape {values = dense<[0, 0, 0, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %padded = tosa.pad %x, %amounts, %least : (tensor<1x1x1x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x1x2x1xf16>
  %r = tosa.max_pool2d %padded {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x2x1xf16>) -> tensor<1x1x1x1xf16>
  return %r : tensor<1x1x1x1xf16>
}

// -----

// near miss
func.func @main(%x: tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xi8> {
  %least = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %amounts = tosa.const_shape {values = dense<[0, 0, 0, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %padded = tosa.pad %x, %amounts, %least : (tensor<1x1x1x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  %r = tosa.max_pool2d %padded {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x2x1xi8>) -> tensor<1x1x1x1xi8>
  return %r : tensor<1x1x1x1xi8>
}
