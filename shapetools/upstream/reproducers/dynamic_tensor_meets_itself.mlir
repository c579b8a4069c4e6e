// kind: crash
// upstream: fixed in #212072
// call: [[1, 2]] -> [[0, 0]]
func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
  %r = arith.xori %x, %x : tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

// call: [[1]] -> [[true]]
func.func @main(%x: tensor<?xi8>) -> tensor<?xi1> {
  %r = arith.cmpi eq, %x, %x : tensor<?xi8>
  return %r : tensor<?xi1>
}

// -----

// near miss
func.func @main(%x: tensor<?xi8>, %y: tensor<?xi8>) -> tensor<?xi8> {
  %once = arith.xori %x, %y : tensor<?xi8>
  %r = arith.xori %once, %y : tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = arith.xori %x, %x : tensor<2xi8>
  return %r : tensor<2xi8>
}
