// pass: convert-vector-to-llvm
// rule: MaskedReductionOpConversion
// fault: Puts a finite number in the lanes that a minimum or a maximum should skip.
// kind: wrong-value
// upstream: fixed in #222275
// known
// call: [[2.5, -1.0], [false, true]] -> [-1.0]
func.func @main(%v: vector<2xf32>, %mask: vector<2xi1>) -> f32 {
  %r = vector.mask %mask { vector.reduction <maximumf>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}
