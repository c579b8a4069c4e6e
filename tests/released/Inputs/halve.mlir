func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = arith.divsi %x, %two : i32
  return %r : i32
}
