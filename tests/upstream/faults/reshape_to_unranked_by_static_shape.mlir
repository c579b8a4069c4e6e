// pass: memref-expand
// rule: memref.reshape
// fault: It assumes that a shape of static length gives a ranked result.
// kind: crash, on an absurd program
// upstream: reported in #205057
// call: [[1, 2], [1, 2]] -> [2]
func.func @main(%m: memref<2xi32>, %shape: memref<2xindex>) -> index {
  %v = memref.reshape %m(%shape) : (memref<2xi32>, memref<2xindex>) -> memref<*xi32>
  %r = memref.rank %v : memref<*xi32>
  return %r : index
}
