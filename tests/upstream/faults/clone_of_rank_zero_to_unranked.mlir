// pass: convert-bufferization-to-memref
// rule: bufferization.clone
// fault: It asks a source of rank 0 for its extents.
// kind: invalid-ir
// upstream: not found
// call: [7] -> [0]
func.func @main(%m: memref<i32>) -> index {
  %copy = bufferization.clone %m : memref<i32> to memref<*xi32>
  %r = memref.rank %copy : memref<*xi32>
  return %r : index
}
