// kind: wrong-value
// upstream: not found
// call: [[-2.0]] -> [-0.0]
func.func @main(%x: tensor<1xf32>) -> f32 {
  %c = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %x, %c, %shift : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}

// -----

// near miss
func.func @main(%x: tensor<1xf32>) -> f32 {
  %c = "tosa.const"() {values = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %x, %c, %shift : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}
