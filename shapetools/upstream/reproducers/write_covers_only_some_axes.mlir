// kind: crash
// upstream: not found
// call: [[[1, 2], [3, 4]], [8, 9], [[0, 0], [0, 0]]] -> [[[0, 0], [8, 9]]]
func.func @main(%t: tensor<2x2xi32>, %v: vector<2xi32>, %d: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %c0 = arith.constant 0 : index
  %u = vector.transfer_write %v, %t[%c0, %c0] {in_bounds = [true]} : vector<2xi32>, tensor<2x2xi32>
  %s = tensor.extract_slice %u[0, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
  %r = tensor.insert_slice %s into %d[1, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// near miss
func.func @main(%t: tensor<2xi32>, %v: vector<2xi32>, %d: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %u = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %s = tensor.extract_slice %u[0] [%n] [1] : tensor<2xi32> to tensor<?xi32>
  %r = tensor.insert_slice %s into %d[1] [%n] [1] : tensor<?xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}
