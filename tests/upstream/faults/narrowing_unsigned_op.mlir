// pass: arith-int-range-narrowing{int-bitwidths-supported=8}
// rule: NarrowElementwise
// fault: An unsigned op is narrowed to a type that holds its operands only as signed numbers.
// kind: wrong-value
// upstream: not found
// call: [-1] -> [3]
func.func @main(%x: i8) -> i32 {
  %eleven = arith.constant 11 : i32
  %wide = arith.extsi %x : i8 to i32
  %r = arith.remui %wide, %eleven : i32
  return %r : i32
}
