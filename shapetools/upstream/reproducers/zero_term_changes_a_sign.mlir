// kind: wrong-value
// upstream: not found
// call: [[-0.0]] -> [0.0]
func.func @main(%x: tensor<1xf32>) -> f32 {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.add %x, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}

// -----

// call: [[-0.0]] -> [0.0]
func.func @main(%x: tensor<1xf32>) -> f32 {
  %zero = "tosa.const"() {values = dense<-0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.sub %x, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}

// -----

// near miss
func.func @main(%x: tensor<1xf32>) -> f32 {
  %zero = "tosa.const"() {values = dense<-0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.add %x, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}

// -----

// near miss
func.func @main(%x: tensor<1xf32>) -> f32 {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.sub %x, %zero : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %c0 = arith.constant 0 : index
  %r = tensor.extract %y[%c0] : tensor<1xf32>
  return %r : f32
}
