// kind: crash
// upstream: fixed in #212072
// call: [[5], [2]] -> [[-2]]
func.func @main(%x: tensor<?xi8>, %y: tensor<?xi8>) -> tensor<?xi8> {
  %once = arith.subi %x, %y : tensor<?xi8>
  %r = arith.subi %once, %x : tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<2xi8> {
  %once = arith.subi %x, %y : tensor<2xi8>
  %r = arith.subi %once, %x : tensor<2xi8>
  return %r : tensor<2xi8>
}
