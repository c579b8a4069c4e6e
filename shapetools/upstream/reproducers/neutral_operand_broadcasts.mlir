// kind: wrong-value
// upstream: fixed in #181114
// call: [[5]] -> [[5, 5, 5]]
func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zeros = "tosa.const"() {values = dense<0> : tensor<3xi32>} : () -> tensor<3xi32>
  %r = tosa.add %x, %zeros : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// call: [[5]] -> [[5, 5, 5]]
func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %z = "tosa.const"() {values = dense<0> : tensor<3xi32>} : () -> tensor<3xi32>
  %r = tosa.sub %x, %z : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// call: [[2.5]] -> [[2.5, 2.5]]
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %ones = "tosa.const"() {values = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %ones, %x, %shift : (tensor<2xf32>, tensor<?xf32>, tensor<1xi8>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// near miss
func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r = tosa.add %x, %zero : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
