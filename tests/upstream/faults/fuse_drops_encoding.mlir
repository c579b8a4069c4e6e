// pass: linalg-fuse-elementwise-ops
// rule: RemoveOutsDependency
// fault: It replaces a destination with an empty tensor that lacks the encoding.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2], 3] -> [[3, 3]]
#each = affine_map<(i) -> (i)>
func.func @main(%t: tensor<2xi32, "tag">, %x: i32) -> tensor<2xi32, "tag"> {
  %r = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : tensor<2xi32, "tag">) {
  ^bb0(%old: i32):
    linalg.yield %x : i32
  } -> tensor<2xi32, "tag">
  return %r : tensor<2xi32, "tag">
}
