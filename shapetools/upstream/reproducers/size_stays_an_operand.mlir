// kind: invalid-ir
// upstream: not found
func.func @main(%x: tensor<?xi8>, %into: tensor<2xi8>) -> tensor<2xi8> {
  %size = arith.constant 4 : index
  %r = tensor.insert_slice %x into %into[0] [%size] [1] : tensor<?xi8> into tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

// call: [[1, 2, 3, 4], [5, 6], 0] -> [[5, 6]]
func.func @main(%x: tensor<?xi8>, %into: tensor<2xi8>, %n: index) -> tensor<2xi8> {
  %size = arith.constant 4 : index
  %r = scf.forall (%i) in (%n) shared_outs(%out = %into) -> tensor<2xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[0] [%size] [1] : tensor<?xi8> into tensor<2xi8>
    }
  }
  return %r : tensor<2xi8>
}

// -----

// near miss
func.func @main(%x: tensor<?xi8>, %into: tensor<8xi8>) -> tensor<8xi8> {
  %size = arith.constant 4 : index
  %r = tensor.insert_slice %x into %into[0] [%size] [1] : tensor<?xi8> into tensor<8xi8>
  return %r : tensor<8xi8>
}

// -----

// near miss
func.func @main(%x: tensor<?xi8>, %into: tensor<8xi8>, %n: index) -> tensor<8xi8> {
  %size = arith.constant 4 : index
  %r = scf.forall (%i) in (%n) shared_outs(%out = %into) -> tensor<8xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[0] [%size] [1] : tensor<?xi8> into tensor<8xi8>
    }
  }
  return %r : tensor<8xi8>
}
