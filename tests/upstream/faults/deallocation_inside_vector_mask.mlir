// pass: ownership-based-buffer-deallocation
// rule: vector.mask
// fault: It puts ops into the region of a vector.mask, which may hold only one.
// kind: invalid-ir
// upstream: reported in #99662
// call: [[1, 2], 9] -> [9]
func.func @main(%m: memref<2xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : i32 to vector<2xi32>
  %mask = vector.constant_mask [1] : vector<2xi1>
  vector.mask %mask { vector.transfer_write %v, %m[%c0] : vector<2xi32>, memref<2xi32> } : vector<2xi1>
  %r = memref.load %m[%c0] : memref<2xi32>
  return %r : i32
}
