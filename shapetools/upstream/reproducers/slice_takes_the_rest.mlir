// kind: wrong-value
// upstream: not found
// call: [[1, 2]] -> [[2, 0, 0]]
func.func @main(%x: tensor<2xi32>) -> tensor<?xi32> {
  %amounts = tosa.const_shape {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %padded = tosa.pad %x, %amounts, %zero : (tensor<2xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<4xi32>
  %start = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %padded, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// call: [[1, 2], [3, 4]] -> [[2, 3, 4]]
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<3xi32> {
  %both = tosa.concat %x, %y {axis = 0 : i32} : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %start = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %both, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// near miss
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %amounts = tosa.const_shape {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %padded = tosa.pad %x, %amounts, %zero : (tensor<2xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<4xi32>
  %start = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %padded, %start, %size : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
