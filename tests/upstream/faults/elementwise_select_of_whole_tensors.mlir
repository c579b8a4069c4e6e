// pass: convert-elementwise-to-linalg
// rule: arith.select
// fault: It selects element by element on a scalar condition, though the two shapes may differ.
// kind: wrong-value
// upstream: not found
// call: [false, [1], [2, 3]] -> [[2, 3]]
func.func @main(%c: i1, %a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.select %c, %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}
