// pass: builtin.module(builtin.module(convert-math-to-funcs))
// rule: math.ipowi
// fault: The pass remembers its functions from one module to the next, and calls a function of an earlier module.
// kind: invalid-ir
// upstream: not found
// refused: does not reference a valid function
module @first {
  func.func @power(%x: i32) -> i32 {
    %r = math.ipowi %x, %x : i32
    return %r : i32
  }
}

module @second {
  func.func @power(%x: i32) -> i32 {
    %r = math.ipowi %x, %x : i32
    return %r : i32
  }
}

func.func @main() -> i32 {
  %r = arith.constant 0 : i32
  return %r : i32
}
