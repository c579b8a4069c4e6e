// kind: wrong-value
// upstream: not found
// call: [[[1, 2], [3, 4], [5, 6]], [11, 12], [21, 22]] -> [[11, 21]]
func.func @main(%t: tensor<3x2xi32>, %a: vector<2xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %u = vector.transfer_write %a, %t[%c0, %c0] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<2xi32>, tensor<3x2xi32>
  %w = vector.transfer_write %b, %u[%c1, %c0] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<2xi32>, tensor<3x2xi32>
  %r = vector.transfer_read %w[%c0, %c0], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : tensor<3x2xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// call: [[1, 2, 3, 4, 5, 6, 7, 8], [11, 12, 13, 14], [21, 22, 23, 24]] -> [[11, 12, 21, 22]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%t: tensor<8xi32>, %a: vector<[2]xi32>, %b: vector<[2]xi32>) -> vector<[2]xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -7 : i32
  %u = vector.transfer_write %a, %t[%c0] {in_bounds = [true]} : vector<[2]xi32>, tensor<8xi32>
  %w = vector.transfer_write %b, %u[%c2] {in_bounds = [true]} : vector<[2]xi32>, tensor<8xi32>
  %r = vector.transfer_read %w[%c0], %pad {in_bounds = [true]} : tensor<8xi32>, vector<[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// near miss
func.func @main(%t: tensor<3x2xi32>, %a: vector<2xi32>, %b: vector<2xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -7 : i32
  %u = vector.transfer_write %a, %t[%c0, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<3x2xi32>
  %w = vector.transfer_write %b, %u[%c1, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<3x2xi32>
  %r = vector.transfer_read %w[%c0, %c0], %pad {in_bounds = [true]} : tensor<3x2xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
