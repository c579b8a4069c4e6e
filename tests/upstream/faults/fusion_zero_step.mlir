// pass: func.func(affine-loop-fusion)
// fault: It aborts on a step of 0, which the verifier has let through.
// kind: crash, on an absurd program
// upstream: fixed in #184158
func.func @main(%a: memref<4xi32>, %b: memref<2xi32>, %x: i32) -> i32 {
  affine.for %i = 0 to 4 step 0 {
    affine.for %j = 0 to 2 {
      affine.store %x, %a[%i] : memref<4xi32>
    }
  }
  affine.for %i = 0 to 2 {
    %y = affine.load %a[%i] : memref<4xi32>
    affine.store %y, %b[%i] : memref<2xi32>
  }
  %r = affine.load %b[1] : memref<2xi32>
  return %r : i32
}
