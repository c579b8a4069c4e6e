// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2], [1, 2, 3]] -> "undefined"
#each = affine_map<(i) -> (i)>
func.func @main(%x: tensor<2xi8>, %y: tensor<3xi8>) -> tensor<?xi8> {
  %any = tensor.cast %y : tensor<3xi8> to tensor<?xi8>
  %r = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%x : tensor<2xi8>) outs(%any : tensor<?xi8>) {
  ^bb0(%in: i8, %out: i8):
    %sum = arith.addi %in, %out : i8
    linalg.yield %sum : i8
  } -> tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

func.func @main(%x: tensor<2xf32>, %out: tensor<3xf32>) -> tensor<?xf32> {
  %any = tensor.cast %out : tensor<3xf32> to tensor<?xf32>
  %r = linalg.softmax dimension(0) ins(%x : tensor<2xf32>) outs(%any : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// near miss
#each = affine_map<(i) -> (i)>
func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<?xi8> {
  %any = tensor.cast %y : tensor<2xi8> to tensor<?xi8>
  %r = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%x : tensor<2xi8>) outs(%any : tensor<?xi8>) {
  ^bb0(%in: i8, %out: i8):
    %sum = arith.addi %in, %out : i8
    linalg.yield %sum : i8
  } -> tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

// call: [[1, 2], [1, 2]] -> "undefined"
func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<?xi8> {
  %any = tensor.cast %y : tensor<2xi8> to tensor<?xi8>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i + 1)>],
      iterator_types = ["parallel"]} ins(%x : tensor<2xi8>) outs(%any : tensor<?xi8>) {
  ^bb0(%in: i8, %out: i8):
    linalg.yield %in : i8
  } -> tensor<?xi8>
  return %r : tensor<?xi8>
}
