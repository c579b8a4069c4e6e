// kind: crash
// upstream: fixed in #183596
// call: [[1, 2]] -> [[1, 2]]
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %zero = arith.constant dense<0> : tensor<2xi8>
  %sum, %carry = arith.addui_extended %x, %zero : tensor<2xi8>, tensor<?xi1>
  return %sum : tensor<2xi8>
}

// -----

func.func @main(%x: index) -> i1 {
  %p = ub.poison : index
  %sum, %r = arith.addui_extended %p, %x : index, i1
  return %r : i1
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %zero = arith.constant dense<0> : tensor<2xi8>
  %sum, %carry = arith.addui_extended %x, %zero : tensor<2xi8>, tensor<2xi1>
  return %sum : tensor<2xi8>
}
