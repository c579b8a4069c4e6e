// pass: func.func(tosa-to-scf)
// rule: tosa.cond_if and tosa.while_loop
// fault: Reads a condition of rank 1 without an index.
// kind: invalid-ir
// upstream: not found
// call: [[false], [1], [2]] -> [[2]]
func.func @main(%flag: tensor<1xi1>, %x: tensor<1xi32>, %y: tensor<1xi32>) -> tensor<1xi32> {
  %r = tosa.cond_if %flag : tensor<1xi1> -> tensor<1xi32> {
    tosa.yield %x : tensor<1xi32>
  } else {
    tosa.yield %y : tensor<1xi32>
  }
  return %r : tensor<1xi32>
}
