// kind: wrong-value
// upstream: not found
// call: [[1, 2], 9, 0] -> [1]
func.func @main(%m: memref<2xi32>, %x: i32, %at: index) -> i32 {
  %old = tensor.generate {
  ^bb0(%i: index):
    %y = memref.load %m[%i] : memref<2xi32>
    tensor.yield %y : i32
  } : tensor<2xi32>
  memref.store %x, %m[%at] : memref<2xi32>
  %r = tensor.extract %old[%at] : tensor<2xi32>
  return %r : i32
}

// -----

// near miss
func.func @main(%m: memref<2xi32>, %x: i32, %at: index) -> i32 {
  %old = tensor.generate {
  ^bb0(%i: index):
    %y = arith.index_cast %i : index to i32
    tensor.yield %y : i32
  } : tensor<2xi32>
  memref.store %x, %m[%at] : memref<2xi32>
  %r = tensor.extract %old[%at] : tensor<2xi32>
  return %r : i32
}
