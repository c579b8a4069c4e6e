// pass: func.func(tosa-infer-shapes)
// rule: tosa.max_pool2d
// fault: Reads the extents of an unranked image.
// kind: crash
// upstream: reported in #180413
// refused: crash on 'tosa.max_pool2d'
func.func @main(%x: tensor<*xf32>) -> tensor<?x?x?x?xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<*xf32>) -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}
