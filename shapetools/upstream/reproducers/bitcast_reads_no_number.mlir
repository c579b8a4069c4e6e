// kind: crash
// upstream: fixed in #212483
func.func @main() -> f32 {
  %any = llvm.mlir.undef : i32
  %r = arith.bitcast %any : i32 to f32
  return %r : f32
}

// -----

func.func @main() -> f32 {
  %any = llvm.mlir.poison : i32
  %r = arith.bitcast %any : i32 to f32
  return %r : f32
}

// -----

// near miss
func.func @main() -> f32 {
  %any = ub.poison : i32
  %r = arith.bitcast %any : i32 to f32
  return %r : f32
}
