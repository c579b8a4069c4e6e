// pass: convert-math-to-funcs
// rule: math.ipowi
// fault: The function is put in the outer module, where a call in a nested module does not find it.
// kind: invalid-ir
// upstream: not found
// refused: does not reference a valid function
module @inner {
  func.func @power(%x: i32) -> i32 {
    %r = math.ipowi %x, %x : i32
    return %r : i32
  }
}

func.func @main() -> i32 {
  %r = arith.constant 0 : i32
  return %r : i32
}
