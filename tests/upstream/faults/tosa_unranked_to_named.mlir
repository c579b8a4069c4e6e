// pass: func.func(tosa-to-linalg-named)
// rule: tosa.transpose, tosa.matmul and tosa.max_pool2d
// fault: Asks an unranked tensor for its rank.
// kind: crash
// upstream: not found
// refused: crash on 'tosa.transpose'
func.func @main(%x: tensor<*xf32>) -> tensor<2x3xf32> {
  %r = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<*xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
