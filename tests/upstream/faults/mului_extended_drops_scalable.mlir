// pass: convert-to-llvm
// rule: arith.mului_extended
// fault: The lowering widens a scalable vector to a vector of fixed length.
// kind: invalid-ir
// upstream: not found
// refused: scalable|incompatible shape
func.func @main(%x: i32) -> i32 {
  %v = vector.broadcast %x : i32 to vector<[2]xi32>
  %low, %high = arith.mului_extended %v, %v : vector<[2]xi32>
  %r = vector.extract %high[0] : i32 from vector<[2]xi32>
  return %r : i32
}
