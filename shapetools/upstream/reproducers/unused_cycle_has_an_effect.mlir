// kind: wrong-value
// upstream: not found
// call: [[1, 2], 0] -> [3]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>, %sum: memref<i32>) -> i32 {
  %unused = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : tensor<2xi32>) {
  ^bb0(%x: i32):
    %old = memref.atomic_rmw addi %x, %sum[] : (i32, memref<i32>) -> i32
    linalg.yield %old : i32
  } -> tensor<2xi32>
  %r = memref.load %sum[] : memref<i32>
  return %r : i32
}

// -----

// near miss
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>, %sum: memref<i32>, %one: i32) -> i32 {
  %unused = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : tensor<2xi32>) {
  ^bb0(%x: i32):
    %old = arith.addi %x, %one : i32
    linalg.yield %old : i32
  } -> tensor<2xi32>
  %r = memref.load %sum[] : memref<i32>
  return %r : i32
}
