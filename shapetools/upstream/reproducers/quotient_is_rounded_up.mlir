// kind: wrong-value
// upstream: not found
// call: [] -> [-1]
func.func @main() -> index {
  %a = arith.constant -1 : index
  %b = arith.constant 2 : index
  %r = shape.div %a, %b : index, index -> index
  return %r : index
}

// -----

// near miss
func.func @main() -> index {
  %a = arith.constant -3 : index
  %b = arith.constant 2 : index
  %r = shape.div %a, %b : index, index -> index
  return %r : index
}
