func.func @min_and_max(%a: i32, %b: i32) -> (i32, i32) {
  %less = arith.cmpi slt, %a, %b : i32
  %low = arith.select %less, %a, %b : i32
  %high = arith.select %less, %b, %a : i32
  return %low, %high : i32, i32
}

func.func @other_arm(%a: i32, %b: i32, %c: i32) -> i32 {
  %less = arith.cmpi ult, %a, %b : i32
  %r = arith.select %less, %a, %c : i32
  return %r : i32
}
