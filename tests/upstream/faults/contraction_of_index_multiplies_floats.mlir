// pass: convert-vector-to-llvm
// rule: vector.contract
// fault: Takes index for a float type, and builds arith.mulf.
// kind: invalid-ir
// upstream: not found
// call: [[1, 1], [1, 1], 1] -> [3]
func.func @main(%a: vector<2xindex>, %b: vector<2xindex>, %x: index) -> index {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %x : vector<2xindex>, vector<2xindex> into index
  return %r : index
}
