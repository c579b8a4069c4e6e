// kind: wrong-value
// upstream: fixed in #219681
// call: [[1, 2, 3, 4]] -> [[-7, 1, 2]]
func.func @main(%t: tensor<4xi32>) -> vector<3xi32> {
  %minus1 = arith.constant -1 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %t[%minus1], %pad : tensor<4xi32>, vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// call: [[1, 2, 3, 4], [11, 12, 13]] -> [[12, 13, 3, 4]]
func.func @main(%t: tensor<4xi32>, %v: vector<3xi32>) -> tensor<4xi32> {
  %minus1 = arith.constant -1 : index
  %r = vector.transfer_write %v, %t[%minus1] : vector<3xi32>, tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// call: [[1, 2, 3, 4]] -> [[-7, -7, -7]]
func.func @main(%t: tensor<4xi32>) -> vector<3xi32> {
  %pad = arith.constant -7 : i32
  %far = arith.constant 9223372036854775806 : index
  %r = vector.transfer_read %t[%far], %pad : tensor<4xi32>, vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// near miss
func.func @main(%t: tensor<4xi32>) -> vector<3xi32> {
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %t[%c1], %pad : tensor<4xi32>, vector<3xi32>
  return %r : vector<3xi32>
}
