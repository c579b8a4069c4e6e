// pass: func.func(tosa-to-tensor)
// rule: tosa.slice
// fault: Takes the type of the slice from the result, though it is dynamic exactly where the size is -1.
// kind: invalid-ir
// upstream: reported in #135389
// call: [[1, 2, 3, 4]] -> [[2, 3, 4]]
func.func @main(%x: tensor<4xi32>) -> tensor<3xi32> {
  %a = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %b = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.slice %x, %a, %b : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}
