// kind: invalid-ir
// upstream: not found
func.func @main(%z: complex<f16>) -> complex<bf16> {
  %bits = complex.bitcast %z : complex<f16> to i32
  %r = complex.bitcast %bits : i32 to complex<bf16>
  return %r : complex<bf16>
}

// -----

// near miss
func.func @main(%z: complex<f16>) -> complex<f16> {
  %bits = complex.bitcast %z : complex<f16> to i32
  %r = complex.bitcast %bits : i32 to complex<f16>
  return %r : complex<f16>
}
