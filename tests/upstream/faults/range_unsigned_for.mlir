// pass: int-range-optimizations
// kind: wrong-value
// upstream: not found
// fault: The range analysis reads the bounds of an unsigned scf.for as signed.
// call: [-56] -> [72]
func.func @main(%ub: i8) -> i32 {
  %lb = arith.constant 0 : i8
  %step = arith.constant 1 : i8
  %c0 = arith.constant 0 : i32
  %r = scf.for unsigned %i = %lb to %ub step %step iter_args(%n = %c0) -> i32 : i8 {
    %top = arith.cmpi slt, %i, %lb : i8
    %one = arith.extui %top : i1 to i32
    %m = arith.addi %n, %one : i32
    scf.yield %m : i32
  }
  return %r : i32
}
