// kind: invalid-ir
// upstream: fixed in #187963
// call: [2] -> [2]
func.func @main(%n: index) -> index {
  %any = tensor.empty(%n) : tensor<?xf32, "host">
  %two = tensor.cast %any : tensor<?xf32, "host"> to tensor<2xf32, "host">
  %r = func.call @length(%two) : (tensor<2xf32, "host">) -> index
  return %r : index
}
func.func private @length(%x: tensor<2xf32, "host">) -> index {
  %zero = arith.constant 0 : index
  %r = tensor.dim %x, %zero : tensor<2xf32, "host">
  return %r : index
}

// -----

// call: [] -> [[2]]
func.func @main() -> tensor<1xindex, "host"> {
  %s = shape.const_shape [2] : tensor<1xindex>
  %r = tensor.cast %s : tensor<1xindex> to tensor<1xindex, "host">
  return %r : tensor<1xindex, "host">
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %any = tensor.empty(%n) : tensor<?xf32>
  %two = tensor.cast %any : tensor<?xf32> to tensor<2xf32>
  %r = func.call @length(%two) : (tensor<2xf32>) -> index
  return %r : index
}
func.func private @length(%x: tensor<2xf32>) -> index {
  %zero = arith.constant 0 : index
  %r = tensor.dim %x, %zero : tensor<2xf32>
  return %r : index
}
