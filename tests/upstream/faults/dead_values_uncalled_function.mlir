// pass: remove-dead-values
// fault: It drops the uses of an argument that only unreachable code uses, and leaves null operands in the ops that stay.
// kind: crash
// upstream: reported in #208881
// call: [4] -> [4]
func.func private @unused(%m: memref<2xi32>, %x: i32, %c: i1, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @sink(%m, %i) : (memref<2xi32>, index) -> ()
  }
  return
}
func.func @sink(%m: memref<2xi32>, %i: index) {
  %x = arith.index_cast %i : index to i32
  memref.store %x, %m[%i] : memref<2xi32>
  return
}
func.func @main(%x: i32) -> i32 {
  return %x : i32
}
