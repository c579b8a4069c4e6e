// pass: func.func(tosa-infer-shapes)
// rule: tosa-infer-shapes
// fault: Refines the operand of an op of another dialect, whose result keeps its type.
// kind: invalid-ir
// upstream: not found
// call: [[1.0, -2.0]] -> [[-1.0, -2.0]]
func.func @main(%x: tensor<2xf32>) -> tensor<?xf32> {
  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  %r = arith.negf %y : tensor<?xf32>
  return %r : tensor<?xf32>
}
