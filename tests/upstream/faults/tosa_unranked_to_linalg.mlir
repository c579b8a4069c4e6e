// pass: func.func(tosa-to-linalg)
// rule: tosa.argmax, tosa.reverse and others
// fault: Asks an unranked tensor for its rank.
// kind: crash
// upstream: reported in #131087
// refused: crash on 'tosa.argmax'
func.func @main(%x: tensor<*xf32>) -> tensor<i32> {
  %r = tosa.argmax %x {axis = 0 : i32} : (tensor<*xf32>) -> tensor<i32>
  return %r : tensor<i32>
}
