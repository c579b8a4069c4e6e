// pass: int-range-optimizations
// kind: hang
// upstream: fixed in #196616
// fault: The range analysis widens a loop-carried counter by one value at each visit unless a terminator uses it directly, and so does not end.
// call: [3] -> [3]
func.func @main(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %r = scf.while (%i = %c0) : (i64) -> i64 {
    %go = arith.cmpi slt, %i, %n : i64
    scf.condition(%go) %i : i64
  } do {
  ^bb0(%i: i64):
    %up = arith.addi %i, %c1 : i64
    %same = scf.for %k = %c0 to %n step %c1 iter_args(%j = %up) -> i64 : i64 {
      scf.yield %j : i64
    }
    scf.yield %same : i64
  }
  return %r : i64
}
