// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[1, 2], [2], [3]] -> "undefined"
func.func @main(%t: tensor<2xi8>, %a: tensor<1xindex>, %b: tensor<1xindex>) -> tensor<3xi8> {
  %any = tensor.reshape %t(%a) : (tensor<2xi8>, tensor<1xindex>) -> tensor<?xi8>
  %r = tensor.reshape %any(%b) : (tensor<?xi8>, tensor<1xindex>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// -----

// near miss
func.func @main(%t: tensor<2xi8>, %a: tensor<1xindex>, %b: tensor<1xindex>) -> tensor<2xi8> {
  %any = tensor.reshape %t(%a) : (tensor<2xi8>, tensor<1xindex>) -> tensor<?xi8>
  %r = tensor.reshape %any(%b) : (tensor<?xi8>, tensor<1xindex>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}
