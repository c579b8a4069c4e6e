func.func @fires(%x: i32) -> i32 {
  %c = arith.constant 7 : i32
  %r = arith.divui %x, %c : i32
  return %r : i32
}
func.func @fires_wide(%x: i64) -> (i64, i64) {
  %c = arith.constant 10 : i64
  %p = arith.constant 16 : i64
  %r = arith.divui %x, %c : i64
  %s = arith.divui %x, %p : i64
  return %r, %s : i64, i64
}
func.func @declines(%x: i32, %y: i32) -> i32 {
  %r = arith.divui %x, %y : i32
  return %r : i32
}
