// pass: convert-vector-to-llvm
// rule: MaskedReductionOpConversion
// fault: Uses the operands of a masked reduction without converting their types.
// kind: invalid-ir
// upstream: not found
// call: [[1, 1], [true, false]] -> [1]
func.func @main(%v: vector<2xindex>, %mask: vector<2xi1>) -> index {
  %r = vector.mask %mask { vector.reduction <minsi>, %v : vector<2xindex> into index } : vector<2xi1> -> index
  return %r : index
}
