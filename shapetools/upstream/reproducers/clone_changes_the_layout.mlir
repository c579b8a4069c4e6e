// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3], 1] -> [2]
func.func @main(%m: memref<3xi32>, %at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %tail = memref.subview %m[%at] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: ?>>
  %copy = bufferization.clone %tail : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32>
  %v = memref.reinterpret_cast %copy to offset: [0], sizes: [1], strides: [1] : memref<2xi32> to memref<1xi32>
  %r = memref.load %v[%c0] : memref<1xi32>
  memref.dealloc %copy : memref<2xi32>
  return %r : i32
}

// -----

// near miss
func.func @main(%m: memref<3xi32>, %at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %tail = memref.subview %m[%at] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: ?>>
  %copy = bufferization.clone %tail : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32, strided<[1], offset: ?>>
  %v = memref.reinterpret_cast %copy to offset: [0], sizes: [1], strides: [1] : memref<2xi32, strided<[1], offset: ?>> to memref<1xi32>
  %r = memref.load %v[%c0] : memref<1xi32>
  memref.dealloc %copy : memref<2xi32, strided<[1], offset: ?>>
  return %r : i32
}
