// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: scf.forall
// fault: It lets the body overwrite a slice of a shared output that is never inserted back.
// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4], 9] -> [3]
func.func @main(%t: tensor<4xi32>, %x: i32) -> i32 {
  %c2 = arith.constant 2 : index
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi32> {
    %far = arith.addi %i, %c2 : index
    %part = tensor.extract_slice %out[%far] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %full = linalg.fill ins(%x : i32) outs(%part : tensor<1xi32>) -> tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %full into %out[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %kept = tensor.extract %r[%c2] : tensor<4xi32>
  return %kept : i32
}
