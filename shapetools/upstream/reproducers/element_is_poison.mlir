// kind: crash
// upstream: fixed in #181159
// call: [] -> "undefined"
func.func @main() -> tensor<1xindex> {
  %p = ub.poison : index
  %r = tensor.from_elements %p : tensor<1xindex>
  return %r : tensor<1xindex>
}

// -----

// near miss
func.func @main() -> tensor<1xindex> {
  %p = arith.constant 1 : index
  %r = tensor.from_elements %p : tensor<1xindex>
  return %r : tensor<1xindex>
}
