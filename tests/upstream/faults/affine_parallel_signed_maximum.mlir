// pass: lower-affine
// rule: AffineParallelLowering
// fault: The verifier demands a signed type for the reduction `maxs`, and the lowering builds arith ops of that type.
// kind: invalid-ir
// upstream: reported in #189480
// refused: must be signless
func.func @main(%m: memref<4xsi32>) -> si32 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> si32 {
    %x = affine.load %m[%i] : memref<4xsi32>
    affine.yield %x : si32
  }
  return %r : si32
}
