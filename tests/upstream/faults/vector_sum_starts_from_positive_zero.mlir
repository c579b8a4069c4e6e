// pass: convert-vector-to-llvm
// rule: vector.reduction
// fault: Starts a sum from +0.0, so that a sum of negative zeros loses its sign.
// kind: wrong-value
// upstream: not found
// known
// call: [[-0.0, -0.0]] -> [-0.0]
func.func @main(%v: vector<2xf32>) -> f32 {
  %r = vector.reduction <add>, %v : vector<2xf32> into f32
  return %r : f32
}
