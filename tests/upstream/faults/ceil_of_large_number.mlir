// pass: math-expand-ops
// kind: wrong-value
// upstream: fixed in #170028
// fault: The expansion of math.ceil goes through a 64-bit integer, which gives poison for a large or infinite operand.
// call: [1e30] -> [1e30]
func.func @main(%x: f64) -> f64 {
  %r = math.ceil %x : f64
  return %r : f64
}
