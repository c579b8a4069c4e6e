// kind: wrong-value
// upstream: fixed in #213506
// call: [[1, 2]] -> [[1, 2, -7, -7]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%t: tensor<2xi32>) -> vector<[2]xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %t[%c0], %pad : tensor<2xi32>, vector<[2]xi32>
  return %r : vector<[2]xi32>
}

// -----

// near miss
func.func @main(%t: tensor<2x?xi32>) -> vector<2x[2]xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -7 : i32
  %r = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x?xi32>, vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}
