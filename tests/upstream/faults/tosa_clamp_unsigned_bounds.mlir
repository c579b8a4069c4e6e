// pass: func.func(tosa-to-linalg)
// rule: tosa.clamp
// fault: Reads the bounds of an unsigned clamp as signed, so that 200 becomes 0.
// kind: wrong-value
// upstream: not found
// known
// call: [[7, 250]] -> [[7, 200]]
func.func @main(%x: tensor<2xui8>) -> tensor<2xui8> {
  %r = tosa.clamp %x {min_val = 0 : ui8, max_val = 200 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  return %r : tensor<2xui8>
}
