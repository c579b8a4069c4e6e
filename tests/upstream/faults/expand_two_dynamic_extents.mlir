// pass: expand-strided-metadata
// rule: ReshapeFolder<memref.expand_shape>
// fault: It derives the sizes from the source and not from output_shape, which allows one dynamic extent in a group.
// kind: crash
// upstream: fixed in #187844
// call: [[1, 2, 3, 4, 5, 6], 2, 3] -> [5]
func.func @main(%m: memref<?xi32>, %rows: index, %columns: index) -> i32 {
  %c1 = arith.constant 1 : index
  %grid = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xi32> into memref<?x?xi32>
  %r = memref.load %grid[%c1, %c1] : memref<?x?xi32>
  return %r : i32
}
