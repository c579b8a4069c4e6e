// pass: arith-int-range-narrowing{int-bitwidths-supported=8}
// rule: NarrowElementwise, NarrowCmpI
// fault: A signed op is narrowed to a type that holds its operands only as unsigned numbers.
// kind: wrong-value
// upstream: fixed in #189676
// call: [200] -> [200]
func.func @main(%x: i32) -> i32 {
  %mask = arith.constant 255 : i32
  %least = arith.constant 100 : i32
  %byte = arith.andi %x, %mask : i32
  %r = arith.maxsi %byte, %least : i32
  return %r : i32
}
