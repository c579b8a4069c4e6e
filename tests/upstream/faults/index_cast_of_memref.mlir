// pass: convert-to-llvm
// rule: arith.index_cast
// fault: The lowering extends the descriptor of a memref as if it were an integer.
// kind: invalid-ir
// upstream: fixed in #189227
// refused: cannot be viewed as
func.func @main(%m: memref<2xi32>) -> memref<2xindex> {
  %r = arith.index_cast %m : memref<2xi32> to memref<2xindex>
  return %r : memref<2xindex>
}
