// pass: func.func(affine-loop-fusion)
// fault: Its analysis of dependences aborts on an index that comes from `affine.linearize_index`.
// kind: crash
// upstream: not found
// call: [[1, 2, 3, 4], [0, 0], 10] -> [10]
func.func @main(%a: memref<4xi32>, %b: memref<2xi32>, %x: i32) -> i32 {
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 2 {
    %at = affine.linearize_index [%i, %i] by (2) : index
    %y = affine.load %a[%at] : memref<4xi32>
    affine.store %y, %b[%i] : memref<2xi32>
  }
  %r = affine.load %b[1] : memref<2xi32>
  return %r : i32
}
