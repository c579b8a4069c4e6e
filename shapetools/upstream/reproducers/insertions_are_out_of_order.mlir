// kind: wrong-value
// upstream: fixed in #189162
// call: [[0, 0], [0, 0], [1], [2]] -> [[1, 1], [2, 2]]
func.func @main(%x: tensor<2xi8>, %y: tensor<?xi8>, %a: tensor<1xi8>, %b: tensor<1xi8>) -> (tensor<?xi8>, tensor<?xi8>) {
  %any = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %r:2 = scf.forall (%i) in (2) shared_outs(%p = %any, %q = %y) -> (tensor<?xi8>, tensor<?xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %q[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
      tensor.parallel_insert_slice %a into %p[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r#0, %r#1 : tensor<?xi8>, tensor<?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>, %y: tensor<?xi8>, %a: tensor<1xi8>, %b: tensor<1xi8>) -> (tensor<?xi8>, tensor<?xi8>) {
  %any = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %r:2 = scf.forall (%i) in (2) shared_outs(%p = %any, %q = %y) -> (tensor<?xi8>, tensor<?xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %p[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
      tensor.parallel_insert_slice %a into %q[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %r#0, %r#1 : tensor<?xi8>, tensor<?xi8>
}
