// pass: math-expand-ops
// rule: math.ctlz
// fault: The expansion halves the width at each step, which miscounts unless the width is a power of two.
// kind: wrong-value
// upstream: not found
// call: [4096] -> [11]
func.func @main(%x: i24) -> i24 {
  %r = math.ctlz %x : i24
  return %r : i24
}
