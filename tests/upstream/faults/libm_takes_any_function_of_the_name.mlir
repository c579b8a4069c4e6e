// pass: convert-math-to-libm
// rule: ScalarOpToLibmCall
// fault: The lowering calls whatever has the name of libm's function, even a function that the program defines.
// kind: wrong-value
// upstream: not found
// call: [0.0] -> [1.0]
func.func @erfc(%x: f64) -> f64 {
  return %x : f64
}

func.func @main(%x: f64) -> f64 {
  %r = math.erfc %x : f64
  return %r : f64
}
