// pass: func.func(tosa-to-linalg)
// rule: tosa.cast
// fault: Extends the sign of an unsigned integer, and saturates a float to the signed range.
// kind: wrong-value
// upstream: not found
// known
// call: [[200]] -> [[200]]
func.func @main(%x: tensor<1xui8>) -> tensor<1xi32> {
  %r = tosa.cast %x : (tensor<1xui8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
