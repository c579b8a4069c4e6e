// cf.br
func.func @main(%x: i32, %y: i32) -> i32 {
  cf.br ^next(%y, %x : i32, i32)
^next(%a: i32, %b: i32):
  %r = arith.subi %a, %b : i32
  return %r : i32
}

// -----
// cf.cond_br
func.func @main(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^other, ^end(%y : i32)
^other:
  %d = arith.subi %x, %y : i32
  cf.br ^end(%d : i32)
^end(%r: i32):
  return %r : i32
}

// -----
// cf.cond_br
func.func @main(%first: i8, %limit: i8) -> i8 {
  %c2 = arith.constant 2 : i8
  cf.br ^loop(%first : i8)
^loop(%i: i8):
  %next = arith.addi %i, %c2 : i8
  %more = arith.cmpi slt, %i, %limit : i8
  cf.cond_br %more, ^loop(%next : i8), ^end(%i : i8)
^end(%r: i8):
  return %r : i8
}

// -----
// cf.switch
func.func @main(%i: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %i : i32, [
    default: ^end(%x : i32),
    1: ^end(%y : i32),
    2: ^other
  ]
^other:
  %d = arith.subi %x, %y : i32
  cf.br ^end(%d : i32)
^end(%r: i32):
  return %r : i32
}

// -----
// cf.assert
func.func @main(%c: i1, %x: i32) -> i32 {
  cf.assert %c, "asserted"
  return %x : i32
}
