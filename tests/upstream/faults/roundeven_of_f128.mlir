// pass: math-expand-ops
// rule: math.roundeven
// fault: The expansion builds its masks in 64 bits, and so misses the ties of a wider type.
// kind: wrong-value
// upstream: not found
// call: [2.5] -> [2.0]
func.func @main(%x: f64) -> f64 {
  %wide = arith.extf %x : f64 to f128
  %even = math.roundeven %wide : f128
  %r = arith.truncf %even : f128 to f64
  return %r : f64
}
