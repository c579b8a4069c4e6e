// pass: expand-strided-metadata
// rule: ReshapeFolder<memref.collapse_shape>
// fault: A collapsed group gets the stride of its last axis, even where that axis is dynamic and has extent 1.
// kind: wrong-value
// upstream: reported in #61158
// call: [[[1, 2], [3, 4], [5, 6]], 1] -> [3]
func.func @main(%m: memref<3x2xi32>, %width: index) -> i32 {
  %c1 = arith.constant 1 : index
  %left = memref.subview %m[0, 0] [3, %width] [1, 1] : memref<3x2xi32> to memref<3x?xi32, strided<[2, 1]>>
  %flat = memref.collapse_shape %left [[0, 1]] : memref<3x?xi32, strided<[2, 1]>> into memref<?xi32, strided<[?]>>
  %r = memref.load %flat[%c1] : memref<?xi32, strided<[?]>>
  return %r : i32
}
