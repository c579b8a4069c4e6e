// pass: linalg-fuse-elementwise-ops
// rule: RemoveOutsDependency
// fault: It replaces an unread destination with an empty tensor, though the op writes only a part of it.
// kind: wrong-value
// upstream: not found
// call: [[1, 2]] -> [[[1, 9], [9, 2]]]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32>) -> tensor<2x2xi32> {
  %nines = arith.constant dense<9> : tensor<2x2xi32>
  %r = linalg.generic {indexing_maps = [#each, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%t : tensor<2xi32>) outs(%nines : tensor<2x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
