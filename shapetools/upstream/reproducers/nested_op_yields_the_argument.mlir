// kind: crash
// upstream: fixed in #216977
#each = affine_map<(i) -> (i)>
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %r:2 = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%b, %c : tensor<2xf32>, tensor<2xf32>) {
  ^bb0(%x: f32, %first: f32, %second: f32):
    %t = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
        ins(%a : tensor<2xf32>) outs(%b : tensor<2xf32>) {
    ^bb0(%y: f32, %p: f32):
      linalg.yield %first : f32
    } -> tensor<2xf32>
    %e = tensor.extract %t[%c0] : tensor<2xf32>
    linalg.yield %x, %e : f32, f32
  } -> (tensor<2xf32>, tensor<2xf32>)
  return %r#1 : tensor<2xf32>
}

// -----

// near miss
#each = affine_map<(i) -> (i)>
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %r:2 = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%b, %c : tensor<2xf32>, tensor<2xf32>) {
  ^bb0(%x: f32, %first: f32, %second: f32):
    %t = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
        ins(%a : tensor<2xf32>) outs(%b : tensor<2xf32>) {
    ^bb0(%y: f32, %p: f32):
      linalg.yield %y : f32
    } -> tensor<2xf32>
    %e = tensor.extract %t[%c0] : tensor<2xf32>
    linalg.yield %x, %e : f32, f32
  } -> (tensor<2xf32>, tensor<2xf32>)
  return %r#1 : tensor<2xf32>
}
