// kind: crash
// upstream: not found
// call: [1] -> [4]
func.func @main(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : index) : i32
  %two = arith.constant 2 : i32
  %next = arith.addi %x, %one : i32
  %r = arith.addi %next, %two : i32
  return %r : i32
}

// -----

// call: [] -> [0.0]
func.func @main() -> f32 {
  %zero = llvm.mlir.constant(0 : index) : i32
  %r = arith.bitcast %zero : i32 to f32
  return %r : f32
}

// -----

// call: [] -> [1]
func.func @main() -> i48 {
  %one = llvm.mlir.constant(1 : index) : i32
  %r = arith.extsi %one : i32 to i48
  return %r : i48
}

// -----

// near miss
func.func @main(%x: i64) -> i64 {
  %one = llvm.mlir.constant(1 : index) : i64
  %two = arith.constant 2 : i64
  %next = arith.addi %x, %one : i64
  %r = arith.addi %next, %two : i64
  return %r : i64
}
