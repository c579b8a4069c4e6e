// pass: lower-affine
// rule: AffineForLowering
// fault: It goes on with a null bound if a divisor in the bound is 0, even in a loop that is never reached.
// kind: crash
// upstream: not found
// refused: upstream would crash in lower-affine
// call: [0] -> [0]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%sum = %c0) -> index {
    %x = affine.for %j = 0 to affine_map<()[s0] -> (s0 mod 0)>()[%n] iter_args(%count = %c0) -> index {
      %more = arith.addi %count, %i : index
      affine.yield %more : index
    }
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}
