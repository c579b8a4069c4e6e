// pass: func.func(tosa-to-linalg)
// rule: tosa.tile
// fault: Builds a reshape with several extents of -1.
// kind: invalid-ir
// upstream: not found
// refused: cannot lower this 'tosa.tile'
// call: [[[1, 2]]] -> [[[1, 2, 1, 2], [1, 2, 1, 2]]]
func.func @main(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %a = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.tile %x, %a : (tensor<?x?xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
