// kind: wrong-value
// upstream: not found
// call: [] -> [2]
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 3 to 7 iter_args(%sum = %c0) -> index {
    %x = affine.apply affine_map<(d0) -> ((d0 mod 4) floordiv 2)>(%i)
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}

// -----

// call: [] -> [23]
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 3 to 7 iter_args(%sum = %c0) -> index {
    %x = affine.for %j = 0 to min affine_map<(d0) -> (d0 mod 4, 2)>(%i) iter_args(%count = %c0) -> index {
      %more = arith.addi %count, %i : index
      affine.yield %more : index
    }
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}

// -----

// near miss
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 2 iter_args(%sum = %c0) -> index {
    %x = affine.apply affine_map<(d0) -> ((d0 mod 4) floordiv 2)>(%i)
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}
