// kind: wrong-value
// upstream: not found
// call: [] -> [true]
func.func @main() -> i1 {
  %a = arith.constant dense<[2]> : tensor<1xindex, "host">
  %b = arith.constant dense<[2]> : tensor<1xindex>
  %r = shape.shape_eq %a, %b : tensor<1xindex, "host">, tensor<1xindex>
  return %r : i1
}

// -----

// near miss
func.func @main() -> i1 {
  %a = arith.constant dense<[2]> : tensor<1xindex, "host">
  %b = arith.constant dense<[2]> : tensor<1xindex, "host">
  %r = shape.shape_eq %a, %b : tensor<1xindex, "host">, tensor<1xindex, "host">
  return %r : i1
}
