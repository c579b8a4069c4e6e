// kind: invalid-ir
// upstream: not found
// call: [[1, 2], [3, 4, 5, 6], 0] -> [[1, 2]]
func.func @main(%x: tensor<2xi8>, %part: tensor<4xi8>, %n: index) -> tensor<?xi8> {
  %any = tensor.cast %x : tensor<2xi8> to tensor<?xi8>
  %r = scf.forall (%i) in (%n) shared_outs(%out = %any) -> tensor<?xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[0] [4] [1] : tensor<4xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<8xi8>, %part: tensor<4xi8>, %n: index) -> tensor<?xi8> {
  %any = tensor.cast %x : tensor<8xi8> to tensor<?xi8>
  %r = scf.forall (%i) in (%n) shared_outs(%out = %any) -> tensor<?xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[0] [4] [1] : tensor<4xi8> into tensor<?xi8>
    }
  }
  return %r : tensor<?xi8>
}
