// pass: func.func(tosa-to-tensor)
// rule: tosa.concat and tosa.slice
// fault: Mixes operands that it has made signless with an unsigned result.
// kind: invalid-ir
// upstream: not found
// call: [[200]] -> [[200, 200]]
func.func @main(%x: tensor<1xui8>) -> tensor<2xui8> {
  %r = tosa.concat %x, %x {axis = 0 : i32} : (tensor<1xui8>, tensor<1xui8>) -> tensor<2xui8>
  return %r : tensor<2xui8>
}
