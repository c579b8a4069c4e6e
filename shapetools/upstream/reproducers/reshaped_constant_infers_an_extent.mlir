// kind: crash
// upstream: not found
// call: [] -> [[[1, 2], [3, 4]]]
func.func @main() -> tensor<2x2xi32> {
  %x = "tosa.const"() {values = dense<[1, 2, 3, 4]> : tensor<4xi32>} : () -> tensor<4xi32>
  %shape = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %shape : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// near miss
func.func @main() -> tensor<2x2xi32> {
  %x = "tosa.const"() {values = dense<[1, 2, 3, 4]> : tensor<4xi32>} : () -> tensor<4xi32>
  %shape = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %shape : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
