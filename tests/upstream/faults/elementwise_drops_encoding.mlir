// pass: convert-elementwise-to-linalg
// fault: It builds the destination without the result's encoding.
// kind: invalid-ir
// upstream: not found
// call: [[1, 2]] -> [[1, 2]]
func.func @main(%t: tensor<2xi8>) -> tensor<2xi32> {
  %tagged = tensor.cast %t : tensor<2xi8> to tensor<2xi8, "tag">
  %wide = arith.extsi %tagged : tensor<2xi8, "tag"> to tensor<2xi32, "tag">
  %r = tensor.cast %wide : tensor<2xi32, "tag"> to tensor<2xi32>
  return %r : tensor<2xi32>
}
