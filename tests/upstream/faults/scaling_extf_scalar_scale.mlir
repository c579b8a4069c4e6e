// pass: arith-expand
// rule: arith.scaling_extf
// fault: The expansion extends a scalar scale straight to the vector type of the result.
// kind: invalid-ir
// upstream: not found
// refused: arith.extf
func.func @main(%x: vector<2xf16>, %scale: f32) -> vector<2xf32> {
  %r = arith.scaling_extf %x, %scale : vector<2xf16>, f32 to vector<2xf32>
  return %r : vector<2xf32>
}
