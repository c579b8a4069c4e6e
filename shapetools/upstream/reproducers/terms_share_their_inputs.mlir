// kind: crash
// upstream: not found
// call: [5] -> [28]
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 3 to 7 iter_args(%sum = %c0) -> index {
    %x = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0 + d0 mod s0 + d0)>(%i)[%n]
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 3 to 7 iter_args(%sum = %c0) -> index {
    %x = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0 + d0 * 2 - d0)>(%i)[%n]
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}
