// kind: invalid-ir, on an absurd program
// upstream: not found
#each = affine_map<(i, j) -> (i, j)>
#sparse = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @main(%x: tensor<0x?xf32, #sparse>, %y: tensor<?x?xf32>, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<0x?xf32, #sparse>, tensor<?x?xf32>) outs(%out : tensor<2x2xf32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

// near miss
#each = affine_map<(i, j) -> (i, j)>
#sparse = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @main(%x: tensor<2x?xf32, #sparse>, %y: tensor<?x?xf32>, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<2x?xf32, #sparse>, tensor<?x?xf32>) outs(%out : tensor<2x2xf32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
