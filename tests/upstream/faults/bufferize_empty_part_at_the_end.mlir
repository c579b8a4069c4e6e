// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: tensor.concat
// fault: An empty part of a concat, or the empty source of a pad, becomes a subview that starts out of bounds.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2], []] -> [[1, 2]]
func.func @main(%a: tensor<2xi32>, %b: tensor<0xi32>) -> tensor<2xi32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2xi32>, tensor<0xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
