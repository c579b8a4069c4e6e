// pass: inline{default-pipeline=}
// rule: ub.unreachable
// fault: The ub dialect allows its ops to be inlined, but has no handler for its terminator.
// kind: crash
// upstream: not found
// call: [true, 4] -> [4]
func.func private @checked(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^good, ^bad
^good:
  return %x : i32
^bad:
  ub.unreachable
}
func.func @main(%c: i1, %x: i32) -> i32 {
  %r = func.call @checked(%c, %x) : (i1, i32) -> i32
  return %r : i32
}
