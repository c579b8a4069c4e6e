// kind: wrong-value
// upstream: not found
// stays: vector.transfer_read
func.func @main(%v: vector<3xi32>, %into: tensor<3xi32>, %n: index) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %mask = vector.create_mask %n : vector<3xi1>
  %t = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  %r = vector.mask %mask {
    vector.transfer_read %t[%c0], %pad {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  } : vector<3xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// stays: vector.transfer_write %arg1
func.func @main(%w: vector<3xi32>, %v: vector<3xi32>, %into: tensor<3xi32>, %n: index) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %n : vector<3xi1>
  %t = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  %r = vector.mask %mask {
    vector.transfer_write %w, %t[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  } : vector<3xi1> -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

// near miss
func.func @main(%v: vector<3xi32>, %into: tensor<3xi32>, %n: index) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %mask = vector.create_mask %n : vector<3xi1>
  %t = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  %r = vector.transfer_read %t[%c0], %pad {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  return %r : vector<3xi32>
}
