// pass: math-expand-ops
// rule: math.ctlz
// fault: The expansion aborts when it asks for the width of an index.
// kind: crash
// upstream: fixed in #181539
// call: [1] -> [63]
func.func @main(%x: index) -> index {
  %r = math.ctlz %x : index
  return %r : index
}
