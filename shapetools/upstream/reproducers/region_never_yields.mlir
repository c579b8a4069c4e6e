// kind: crash
// upstream: not found
// call: [true, 4] -> [4]
func.func @main(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^done(%x : i32), ^never
^never:
  %y = scf.execute_region -> i32 {
    ub.unreachable
  }
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}

// -----

// near miss
func.func @main(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^done(%x : i32), ^never
^never:
  %y = scf.execute_region -> i32 {
    scf.yield %x : i32
  }
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}
