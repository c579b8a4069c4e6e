// kind: hang
// upstream: reported in #221037
// call: [5] -> [5]
func.func @main(%n: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %skip = arith.constant true
  cf.cond_br %skip, ^end, ^test(%n : i32)
^test(%i: i32):
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^step, ^end
^step:
  %j = arith.addi %i, %c3 : i32
  cf.br ^test(%j : i32)
^end:
  return %n : i32
}

// -----

// near miss
func.func @main(%n: i32) -> i32 {
  cf.br ^next(%n : i32)
^next(%i: i32):
  %j = arith.addi %i, %n : i32
  return %j : i32
}
