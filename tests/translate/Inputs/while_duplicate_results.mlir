func.func @fires(%x: i32, %n: i32) -> (i32, i32) {
  %r:2 = scf.while (%i = %x) : (i32) -> (i32, i32) {
    %d = arith.subi %n, %i : i32
    %c = arith.cmpi slt, %i, %d : i32
    scf.condition(%c) %i, %i : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %s = arith.addi %a, %b : i32
    scf.yield %s : i32
  }
  return %r#0, %r#1 : i32, i32
}
func.func @declines(%x: i32, %n: i32) -> (i32, i32) {
  %r:2 = scf.while (%i = %x) : (i32) -> (i32, i32) {
    %d = arith.subi %n, %i : i32
    %c = arith.cmpi slt, %i, %d : i32
    scf.condition(%c) %i, %d : i32, i32
  } do {
  ^bb0(%a: i32, %b: i32):
    %s = arith.addi %a, %b : i32
    scf.yield %s : i32
  }
  return %r#0, %r#1 : i32, i32
}
