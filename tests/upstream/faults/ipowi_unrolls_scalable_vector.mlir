// pass: convert-math-to-funcs
// rule: VecOpToScalarOp
// fault: A scalable vector is unrolled as if vscale were 1, and its other lanes become zero.
// kind: wrong-value
// upstream: not found
// call: [3] -> [108]
// refused: scalable
func.func @main(%x: i32) -> i32 {
  %v = vector.broadcast %x : i32 to vector<[2]xi32>
  %powers = math.ipowi %v, %v : vector<[2]xi32>
  %r = vector.reduction <add>, %powers : vector<[2]xi32> into i32
  return %r : i32
}
