// kind: wrong-value
// upstream: not found
// call: [[100]] -> [[7]]
func.func @main(%x: tensor<1xui64>) -> tensor<1xui64> {
  %r = tosa.clamp %x {min_val = 0 : ui64, max_val = 7 : ui64} : (tensor<1xui64>) -> tensor<1xui64>
  return %r : tensor<1xui64>
}

// -----

// near miss
func.func @main(%x: tensor<1xui64>) -> tensor<1xui64> {
  %r = tosa.clamp %x {min_val = 0 : ui64, max_val = 18446744073709551615 : ui64} : (tensor<1xui64>) -> tensor<1xui64>
  return %r : tensor<1xui64>
}
