// kind: wrong-value
// upstream: not found
// call: [3] -> "error"
func.func @main(%n: index) -> index {
  %no = arith.constant false
  %w = shape.cstr_require %no, "never holds"
  %r = shape.assuming %w -> (index) {
    %twice = shape.add %n, %n : index, index -> index
    shape.assuming_yield %twice : index
  }
  return %r : index
}

// -----

// call: [[2, 0]] -> "error"
func.func @main(%a: tensor<?xindex>) -> index {
  %w = shape.const_witness false
  %r = shape.assuming %w -> (index) {
    %n = shape.rank %a : tensor<?xindex> -> index
    shape.assuming_yield %n : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %no = arith.constant true
  %w = shape.cstr_require %no, "never holds"
  %r = shape.assuming %w -> (index) {
    %twice = shape.add %n, %n : index, index -> index
    shape.assuming_yield %twice : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>) -> index {
  %w = shape.const_witness true
  %r = shape.assuming %w -> (index) {
    %n = shape.rank %a : tensor<?xindex> -> index
    shape.assuming_yield %n : index
  }
  return %r : index
}
