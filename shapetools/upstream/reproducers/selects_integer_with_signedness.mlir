// kind: invalid-ir
// upstream: not found
func.func @main(%c: i1) -> ui32 {
  %one = spirv.Constant 1 : ui32
  %zero = spirv.Constant 0 : ui32
  %r = arith.select %c, %one, %zero : ui32
  return %r : ui32
}

// -----

// near miss
func.func @main(%c: i1) -> i32 {
  %one = spirv.Constant 1 : i32
  %zero = spirv.Constant 0 : i32
  %r = arith.select %c, %one, %zero : i32
  return %r : i32
}
