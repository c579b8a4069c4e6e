// kind: invalid-ir
// upstream: not found
// call: [false] -> []
func.func @main(%c: i1) {
  %fails = shape.const_witness false
  %holds = shape.const_witness true
  %w = arith.select %c, %fails, %holds : !shape.witness
  shape.assuming %w {
    %true = arith.constant true
    %not = arith.xori %c, %true : i1
    cf.assert %not, "unreachable"
  }
  return
}

// -----

// near miss
func.func @main(%c: i1) {
  %fails = shape.const_witness false
  %holds = shape.const_witness true
  %w = arith.select %c, %holds, %holds : !shape.witness
  shape.assuming %w {
    %true = arith.constant true
    %not = arith.xori %c, %true : i1
    cf.assert %not, "unreachable"
  }
  return
}
