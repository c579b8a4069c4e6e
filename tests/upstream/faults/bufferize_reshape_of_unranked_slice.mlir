// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: tensor.reshape
// fault: It copies a source that has gaps only if the source is ranked.
// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4], [1, 2]] -> [[[2, 4]]]
func.func @main(%t: tensor<4xi32>, %shape: tensor<2xindex>) -> tensor<1x2xi32> {
  %odd = tensor.extract_slice %t[1] [2] [2] : tensor<4xi32> to tensor<2xi32>
  %any = tensor.cast %odd : tensor<2xi32> to tensor<*xi32>
  %r = tensor.reshape %any(%shape) : (tensor<*xi32>, tensor<2xindex>) -> tensor<1x2xi32>
  return %r : tensor<1x2xi32>
}
