// kind: crash
// upstream: not found
func.func @main(%x: tensor<1xi128>) -> tensor<1xi128> {
  %b = "tosa.const"() {values = dense<18446744073709551616> : tensor<1xi128>} : () -> tensor<1xi128>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %b, %shift : (tensor<1xi128>, tensor<1xi128>, tensor<1xi8>) -> tensor<1xi128>
  return %r : tensor<1xi128>
}

// -----

func.func @main(%x: tensor<1xi128>) -> tensor<1xi128> {
  %r = tosa.clamp %x {min_val = 0 : i128, max_val = 7 : i128} : (tensor<1xi128>) -> tensor<1xi128>
  return %r : tensor<1xi128>
}

// -----

func.func @main(%x: tensor<1xi128>) -> tensor<1xi128> {
  %y = tosa.clamp %x {min_val = 0 : i128, max_val = 18446744073709551616 : i128} : (tensor<1xi128>) -> tensor<1xi128>
  %r = tosa.clamp %y {min_val = 0 : i128, max_val = 7 : i128} : (tensor<1xi128>) -> tensor<1xi128>
  return %r : tensor<1xi128>
}

// -----

// near miss
func.func @main(%x: tensor<1xi64>) -> tensor<1xi64> {
  %one = "tosa.const"() {values = dense<1> : tensor<1xi64>} : () -> tensor<1xi64>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %one, %shift : (tensor<1xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<1xi64>
  return %r : tensor<1xi64>
}
