// pass: remove-dead-values
// fault: It crashes on a branch out of a block that a constant condition never reaches.
// kind: crash
// upstream: not found
// call: [1, 2] -> [2]
func.func @main(%a: i32, %b: i32) -> i32 {
  %no = arith.constant false
  cf.cond_br %no, ^left, ^right
^left:
  cf.br ^join(%a : i32)
^right:
  cf.br ^join(%b : i32)
^join(%r: i32):
  return %r : i32
}
