// pass: func.func(tosa-to-linalg)
// rule: the reductions
// fault: Aborts if the result does not say that the reduced axis has extent 1.
// kind: crash
// upstream: not found
// call: [[[2.0], [1.0]]] -> [[[1.0]]]
func.func @main(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %r = tosa.reduce_min %x {axis = 0 : i32} : (tensor<?x1xf32>) -> tensor<?x1xf32>
  return %r : tensor<?x1xf32>
}
