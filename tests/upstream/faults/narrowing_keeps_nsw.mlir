// pass: arith-int-range-narrowing{int-bitwidths-supported=8}
// rule: NarrowElementwise
// fault: A narrowed op keeps nsw, though its result fits the narrow type only as an unsigned number.
// kind: wrong-value
// upstream: not found
// call: [100] -> [200]
func.func @main(%x: i32) -> i32 {
  %mask = arith.constant 127 : i32
  %hundred = arith.constant 100 : i32
  %small = arith.andi %x, %mask : i32
  %r = arith.addi %small, %hundred overflow<nsw> : i32
  return %r : i32
}
