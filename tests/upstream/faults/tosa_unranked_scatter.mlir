// pass: func.func(tosa-to-scf)
// rule: tosa.scatter
// fault: Asks an unranked tensor for its rank.
// kind: crash
// upstream: fixed in #178188
// refused: crash on 'tosa.scatter'
func.func @main(%x: tensor<*xi32>, %at: tensor<1x1xi32>, %new: tensor<*xi32>) -> tensor<*xi32> {
  %r = tosa.scatter %x, %at, %new : (tensor<*xi32>, tensor<1x1xi32>, tensor<*xi32>) -> tensor<*xi32>
  return %r : tensor<*xi32>
}
