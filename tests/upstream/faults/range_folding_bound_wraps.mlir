// pass: scf-for-loop-range-folding
// fault: It moves an addition into the bounds, where it wraps though it does not for any iteration.
// kind: wrong-value
// upstream: not found
// call: [120] -> [127]
func.func @main(%offset: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c8 = arith.constant 8 : i8
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%last = %c0) -> i8 : i8 {
    %x = arith.addi %i, %offset : i8
    scf.yield %x : i8
  }
  return %r : i8
}
