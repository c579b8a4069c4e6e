// pass: func.func(affine-loop-coalescing)
// fault: It uses a bound that depends on an outer induction variable as a symbol.
// kind: invalid-ir
// upstream: not found
// call: [[0]] -> [1]
func.func @main(%m: memref<1xindex>) -> index {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to min affine_map<(d0) -> (d0 + 1, 2)>(%i) {
      affine.for %k = 0 to 2 {
        affine.store %k, %m[0] : memref<1xindex>
      }
    }
  }
  %r = affine.load %m[0] : memref<1xindex>
  return %r : index
}
