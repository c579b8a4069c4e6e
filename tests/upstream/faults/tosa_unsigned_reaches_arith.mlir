// pass: func.func(tosa-to-linalg)
// rule: tosa.reduce_max, tosa.abs, tosa.argmax and others
// fault: Builds arith ops on unsigned types.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.reduce_max'
// call: [[200, 7]] -> [[200]]
func.func @main(%x: tensor<2xui8>) -> tensor<1xui8> {
  %r = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2xui8>) -> tensor<1xui8>
  return %r : tensor<1xui8>
}
