func.func @main(%x: i32, %y: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %a = arith.addi %x, %two : i32
  %b = arith.addi %a, %three : i32
  %r = arith.muli %b, %y : i32
  return %r : i32
}
