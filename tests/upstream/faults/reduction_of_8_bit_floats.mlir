// pass: convert-vector-to-llvm
// rule: vector.reduction
// fault: Hands 8-bit floats, which it has converted to integers, to an intrinsic for floats.
// kind: invalid-ir
// upstream: not found
// refused: reduce.fadd
func.func @main(%v: vector<2xi8>) -> i8 {
  %f = vector.bitcast %v : vector<2xi8> to vector<2xf8E5M2>
  %s = vector.reduction <add>, %f : vector<2xf8E5M2> into f8E5M2
  %r = arith.bitcast %s : f8E5M2 to i8
  return %r : i8
}
