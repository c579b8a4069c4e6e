// kind: crash
// upstream: fixed in #187339
func.func @main() -> tensor<1xf32> {
  %x = "tosa.const"() {values = dense_resource<__elided__> : tensor<4xf32>} : () -> tensor<4xf32>
  %a = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %a, %a : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

func.func @main() -> tensor<1xi32> {
  %x = "tosa.const"() {values = dense_resource<__elided__> : tensor<1xf32>} : () -> tensor<1xf32>
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {
  %shift = "tosa.const"() {values = dense_resource<__elided__> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %x, %shift : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

func.func @main() -> tensor<1xf32> {
  %x = ub.poison : tensor<4xf32>
  %a = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %a, %a : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

// -----

// near miss
func.func @main() -> tensor<1xi32> {
  %x = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %one = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %one, %one : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
  return %r : tensor<1xi32>
}
