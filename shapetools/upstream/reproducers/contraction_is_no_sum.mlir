// kind: wrong-value
// upstream: not found
// call: [[1, 2], [11, 12], 21] -> [45]
func.func @main(%a: vector<2xi32>, %b: vector<2xi32>, %x: i32) -> i32 {
  %z = arith.constant 0 : i32
  %d = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %a, %b, %z : vector<2xi32>, vector<2xi32> into i32
  %r = arith.addi %d, %x : i32
  return %r : i32
}

// -----

// near miss
func.func @main(%a: vector<2xi32>, %b: vector<2xi32>, %x: i32) -> i32 {
  %z = arith.constant 0 : i32
  %d = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %z : vector<2xi32>, vector<2xi32> into i32
  %r = arith.addi %d, %x : i32
  return %r : i32
}
