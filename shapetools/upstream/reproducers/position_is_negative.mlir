// kind: crash, on an absurd program
// upstream: not found
func.func @main() -> index {
  %s = shape.const_shape [2, 3] : tensor<2xindex>
  %at = arith.constant -1 : index
  %r = shape.get_extent %s, %at : tensor<2xindex>, index -> index
  return %r : index
}

// -----

// near miss
func.func @main() -> index {
  %s = shape.const_shape [2, 3] : tensor<2xindex>
  %at = arith.constant 1 : index
  %r = shape.get_extent %s, %at : tensor<2xindex>, index -> index
  return %r : index
}
