// pass: convert-to-llvm
// rule: arith.addui_extended
// fault: The lowering does not convert the type of the sum, which is wrong for an index or a vector of rank 0.
// kind: invalid-ir
// upstream: reported in #84986
// call: [-1, 2] -> [true]
func.func @main(%x: index, %y: index) -> i1 {
  %sum, %r = arith.addui_extended %x, %y : index, i1
  return %r : i1
}
