// kind: wrong-value
// upstream: not found
// call: [[1, 2], [[0, 0], [0, 0]]] -> [[[1, 2], [1, 2]]]
func.func @main(%row: tensor<2xi32>, %all: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r:2 = scf.forall (%k) in (2) shared_outs(%u = %row, %v = %all) -> (tensor<2xi32>, tensor<2x2xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %v[%k, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
    }
  }
  return %r#1 : tensor<2x2xi32>
}

// -----

// near miss
func.func @main(%row: tensor<2xi32>, %all: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r:2 = scf.forall (%k) in (2) shared_outs(%u = %row, %v = %all) -> (tensor<2xi32>, tensor<2x2xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %v[%k, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
    }
  }
  return %r#1 : tensor<2x2xi32>
}
