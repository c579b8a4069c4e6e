// pass: func.func(affine-loop-coalescing)
// fault: It replaces the carried value of an inner `affine.for` with its initial value.
// kind: wrong-value
// upstream: reported in #216455
// call: [1, [0]] -> [4]
func.func @main(%seed: i32, %m: memref<1xi32>) -> i32 {
  affine.for %i = 0 to 2 {
    %last = affine.for %j = 0 to 3 iter_args(%x = %seed) -> i32 {
      affine.store %x, %m[0] : memref<1xi32>
      %twice = arith.addi %x, %x : i32
      affine.yield %twice : i32
    }
  }
  %r = affine.load %m[0] : memref<1xi32>
  return %r : i32
}
