// kind: wrong-value
// upstream: fixed in #192966
// call: [[1, 2, 3], [7, 8, 9], 1] -> [[1, 8, 9]]
func.func @main(%from: tensor<3xi32>, %into: tensor<3xi32>, %n: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %mask = vector.create_mask %n : vector<3xi1>
  %v = vector.transfer_read %from[%c0], %pad {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  %r = vector.transfer_write %v, %into[%c0], %mask {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// call: [[1, 2, 3], [7, 8, 9], 1] -> [[1, 0, 0]]
func.func @main(%from: tensor<3xi32>, %into: tensor<3xi32>, %n: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %mask = vector.create_mask %n : vector<3xi1>
  %v = vector.transfer_read %from[%c0], %pad, %mask {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  %r = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// near miss
func.func @main(%from: tensor<3xi32>, %into: tensor<3xi32>, %n: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %mask = vector.create_mask %n : vector<3xi1>
  %v = vector.transfer_read %from[%c0], %pad {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  %r = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  return %r : tensor<3xi32>
}
