// kind: crash
// upstream: not found
func.func @main(%m: memref<3xindex>) {
  affine.for %i = 5 to 2 {
    affine.for %j = 0 to min affine_map<(d0) -> (d0, 3)>(%i) {
      affine.store %i, %m[%j] : memref<3xindex>
    }
  }
  return
}

// -----

func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 2 step 0 iter_args(%sum = %c0) -> index {
    %x = affine.apply affine_map<(d0) -> ((d0 mod 4) floordiv 2)>(%i)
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
    %x = affine.for %j = 0 to min affine_map<(d0) -> (d0, 3)>(%i) iter_args(%count = %c0) -> index {
      %more = arith.addi %count, %i : index
      affine.yield %more : index
    }
    %next = arith.addi %sum, %x : index
    affine.yield %next : index
  }
  return %r : index
}
