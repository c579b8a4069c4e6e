// kind: invalid-ir
// upstream: not found
// call: [[100]] -> [[100]]
func.func @main(%x: tensor<1xi8>) -> tensor<?xi8> {
  %r = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (tensor<1xi8>) -> tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

func.func @main(%x: tensor<1x1x1x2xf32>) -> tensor<1x1x1x3xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x1x2xf32>) -> tensor<1x1x1x3xf32>
  return %r : tensor<1x1x1x3xf32>
}

// -----

// near miss
func.func @main(%x: tensor<1xi8>) -> tensor<1xi8> {
  %r = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (tensor<1xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
