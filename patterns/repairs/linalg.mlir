func.func @pack_with_same_padding(%out: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %fours = arith.constant dense<4> : tensor<3xi32>
  %pad = arith.constant 4 : i32
  %r = linalg.pack %fours padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

func.func @pack_with_unknown_padding(%out: tensor<2x2xi32>, %pad: i32) -> tensor<2x2xi32> {
  %fours = arith.constant dense<4> : tensor<3xi32>
  %r = linalg.pack %fours padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
