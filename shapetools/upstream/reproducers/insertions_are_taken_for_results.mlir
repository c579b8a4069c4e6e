// kind: wrong-value
// upstream: reported in #222143
// call: [[1, 2, 3], [4, 5, 6], [9]] -> [[9, 2, 3], [4, 5, 9]]
func.func @main(%p: tensor<3xi32>, %q: tensor<3xi32>, %s: tensor<1xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %r:2 = scf.forall (%k) in (1) shared_outs(%u = %p, %v = %q) -> (tensor<3xi32>, tensor<3xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %v[2] [1] [1] : tensor<1xi32> into tensor<3xi32>
      tensor.parallel_insert_slice %s into %u[%k] [1] [1] : tensor<1xi32> into tensor<3xi32>
    }
  }
  return %r#0, %r#1 : tensor<3xi32>, tensor<3xi32>
}

// -----

// call: [[1, 2, 3], [9]] -> [[9, 2, 9]]
func.func @main(%p: tensor<3xi32>, %s: tensor<1xi32>) -> tensor<3xi32> {
  %r = scf.forall (%k) in (1) shared_outs(%u = %p) -> tensor<3xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %u[0] [1] [1] : tensor<1xi32> into tensor<3xi32>
      tensor.parallel_insert_slice %s into %u[2] [1] [1] : tensor<1xi32> into tensor<3xi32>
    }
  }
  return %r : tensor<3xi32>
}

// -----

// near miss
func.func @main(%p: tensor<3xi32>, %q: tensor<3xi32>, %s: tensor<1xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %r:2 = scf.forall (%k) in (1) shared_outs(%u = %p, %v = %q) -> (tensor<3xi32>, tensor<3xi32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %u[%k] [1] [1] : tensor<1xi32> into tensor<3xi32>
      tensor.parallel_insert_slice %s into %v[2] [1] [1] : tensor<1xi32> into tensor<3xi32>
    }
  }
  return %r#0, %r#1 : tensor<3xi32>, tensor<3xi32>
}
