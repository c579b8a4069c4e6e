// kind: invalid-ir
// upstream: not found
// call: [[1, 2, 3, 4], [11, 12]] -> [[[11, 12, 3, 4], [11, 12, 3, 4]]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%t: tensor<4xi32>, %a: vector<2xi32>) -> vector<2x[2]xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %u = vector.transfer_write %a, %t[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<4xi32>
  %r = vector.transfer_read %u[%c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i) -> (0, i)>} : tensor<4xi32>, vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

// -----

func.func @main(%t: tensor<4xi16>, %v: vector<2xi32>, %pad: i16) -> vector<3x2xi16> {
  %c0 = arith.constant 0 : index
  %u = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<4xi16>
  %r = vector.transfer_read %u[%c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i) -> (0, i)>} : tensor<4xi16>, vector<3x2xi16>
  return %r : vector<3x2xi16>
}

// -----

// near miss
func.func @main(%t: tensor<4xi32>, %a: vector<[2]xi32>) -> vector<2x[2]xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %u = vector.transfer_write %a, %t[%c0] {in_bounds = [true]} : vector<[2]xi32>, tensor<4xi32>
  %r = vector.transfer_read %u[%c0], %pad {in_bounds = [true, true], permutation_map = affine_map<(i) -> (0, i)>} : tensor<4xi32>, vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}
