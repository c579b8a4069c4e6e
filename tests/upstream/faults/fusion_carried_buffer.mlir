// pass: func.func(affine-loop-fusion)
// fault: It aborts when it makes a private copy of a buffer that the consumer also passes to a loop.
// kind: crash
// upstream: not found
func.func @main(%a: memref<64xi32>, %b: memref<2xi32>, %x: i32) -> i32 {
  affine.for %i = 0 to 64 {
    affine.store %x, %a[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 2 {
    %same = affine.for %j = 0 to 2 iter_args(%carried = %a) -> memref<64xi32> {
      %y = affine.load %a[%j] : memref<64xi32>
      affine.store %y, %b[%i] : memref<2xi32>
      affine.yield %a : memref<64xi32>
    }
  }
  %r = affine.load %b[1] : memref<2xi32>
  return %r : i32
}
