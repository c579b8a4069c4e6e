// pass: math-expand-ops
// rule: math.sinh
// fault: Most expansions build a splat constant of the operand's type, and abort if that has a dynamic extent.
// kind: crash
// upstream: fixed in #204510
// call: [[0.0]] -> [[0.0]]
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = math.sinh %x : tensor<?xf32>
  return %r : tensor<?xf32>
}
