// pass: inline
// rule: llvm.unreachable
// fault: It takes the terminator of an `llvm.func` of one block for an `llvm.return`.
// kind: crash
// upstream: reported in #122615
// call: [false, 4] -> [4]
llvm.func @never() {
  llvm.unreachable
}
func.func @main(%c: i1, %x: i32) -> i32 {
  scf.if %c {
    llvm.call @never() : () -> ()
  }
  return %x : i32
}
