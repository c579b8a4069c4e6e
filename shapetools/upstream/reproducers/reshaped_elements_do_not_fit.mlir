// kind: invalid-ir
// upstream: fixed in #179077
// call: [7] -> [[7]]
func.func @main(%x: i8) -> tensor<?xi8> {
  %one = tensor.splat %x : tensor<i8>
  %r = tensor.expand_shape %one [] output_shape [1] : tensor<i8> into tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

func.func @main(%x: i8) -> tensor<2xi8> {
  %one = tensor.from_elements %x : tensor<i8>
  %r = tensor.expand_shape %one [] output_shape [2] : tensor<i8> into tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

// near miss
func.func @main(%x: i8) -> tensor<1xi8> {
  %one = tensor.splat %x : tensor<i8>
  %r = tensor.expand_shape %one [] output_shape [1] : tensor<i8> into tensor<1xi8>
  return %r : tensor<1xi8>
}
