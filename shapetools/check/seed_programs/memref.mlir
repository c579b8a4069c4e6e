// memref.load
func.func @main(%m: memref<4xf32>, %i: index) -> f32 {
  %r = memref.load %m[%i] : memref<4xf32>
  return %r : f32
}

// -----
// memref.load
func.func @main(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %r = memref.load %m[%i, %j] : memref<?x?xf32>
  return %r : f32
}

// -----
// memref.store
func.func @main(%x: f32, %m: memref<4xf32>, %i: index) {
  memref.store %x, %m[%i] : memref<4xf32>
  return
}

// -----
// memref.store
func.func @main(%x: f32, %m: memref<?x?xf32>, %i: index, %j: index) {
  memref.store %x, %m[%i, %j] : memref<?x?xf32>
  return
}

// -----
// memref.alloc memref.alloca
func.func @main(%x: f32, %i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  %r = memref.load %m[%i] : memref<4xf32>
  return %r : f32
}

// -----
// memref.alloc memref.alloca
func.func @main(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%n) : memref<?xf32>
  memref.store %x, %m[%c0] : memref<?xf32>
  %r = memref.load %m[%c0] : memref<?xf32>
  return %r : f32
}

// -----
// memref.dealloc
func.func @main(%source: memref<4xf32>, %i: index) -> f32 {
  %m = memref.alloc() : memref<4xf32>
  memref.copy %source, %m : memref<4xf32> to memref<4xf32>
  %r = memref.load %m[%i] : memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %r : f32
}

// -----
// memref.realloc
func.func @main(%source: memref<2xf32>) -> memref<4xf32> {
  %m = memref.alloc() : memref<2xf32>
  memref.copy %source, %m : memref<2xf32> to memref<2xf32>
  %r = memref.realloc %m : memref<2xf32> to memref<4xf32>
  return %r : memref<4xf32>
}

// -----
// memref.alloca_scope
func.func @main(%x: f32) -> f32 {
  %r = memref.alloca_scope -> f32 {
    %m = memref.alloca() : memref<f32>
    memref.store %x, %m[] : memref<f32>
    %y = memref.load %m[] : memref<f32>
    memref.alloca_scope.return %y : f32
  }
  return %r : f32
}

// -----
// memref.copy
func.func @main(%source: memref<4xf32>, %target: memref<4xf32>) {
  memref.copy %source, %target : memref<4xf32> to memref<4xf32>
  return
}

// -----
// memref.copy
func.func @main(%source: memref<?xf32>, %target: memref<?xf32>) {
  memref.copy %source, %target : memref<?xf32> to memref<?xf32>
  return
}

// -----
// memref.cast
func.func @main(%m: memref<4xf32>) -> memref<?xf32> {
  %r = memref.cast %m : memref<4xf32> to memref<?xf32>
  return %r : memref<?xf32>
}

// -----
// memref.cast
func.func @main(%m: memref<?xf32>) -> memref<4xf32> {
  %r = memref.cast %m : memref<?xf32> to memref<4xf32>
  return %r : memref<4xf32>
}

// -----
// memref.cast
func.func @main(%m: memref<2x3xf32>) -> memref<*xf32> {
  %r = memref.cast %m : memref<2x3xf32> to memref<*xf32>
  return %r : memref<*xf32>
}

// -----
// memref.memory_space_cast
func.func @main(%m: memref<4xf32>) -> memref<4xf32, 1> {
  %r = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  return %r : memref<4xf32, 1>
}

// -----
// memref.dim
func.func @main(%m: memref<?x?xf32>, %axis: index) -> index {
  %r = memref.dim %m, %axis : memref<?x?xf32>
  return %r : index
}

// -----
// memref.rank
func.func @main(%m: memref<*xf32>) -> index {
  %r = memref.rank %m : memref<*xf32>
  return %r : index
}

// -----
// memref.subview
func.func @main(%m: memref<4xf32>) -> memref<2xf32, strided<[2], offset: 1>> {
  %r = memref.subview %m[1] [2] [2] : memref<4xf32> to memref<2xf32, strided<[2], offset: 1>>
  return %r : memref<2xf32, strided<[2], offset: 1>>
}

// -----
// memref.subview
func.func @main(%m: memref<4xf32>, %offset: index, %size: index, %stride: index)
    -> memref<?xf32, strided<[?], offset: ?>> {
  %r = memref.subview %m[%offset] [%size] [%stride]
      : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %r : memref<?xf32, strided<[?], offset: ?>>
}

// -----
// memref.subview
func.func @main(%m: memref<2x3xf32>, %row: index) -> memref<2xf32, strided<[1], offset: ?>> {
  %r = memref.subview %m[%row, 1] [1, 2] [1, 1]
      : memref<2x3xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %r : memref<2xf32, strided<[1], offset: ?>>
}

// -----
// memref.collapse_shape
func.func @main(%m: memref<2x2xf32>) -> memref<4xf32> {
  %r = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  return %r : memref<4xf32>
}

// -----
// memref.collapse_shape
func.func @main(%m: memref<?x2xf32>) -> memref<?xf32> {
  %r = memref.collapse_shape %m [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  return %r : memref<?xf32>
}

// -----
// memref.expand_shape
func.func @main(%m: memref<4xf32>) -> memref<2x2xf32> {
  %r = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<4xf32> into memref<2x2xf32>
  return %r : memref<2x2xf32>
}

// -----
// memref.expand_shape
func.func @main(%m: memref<?x?xf32>) -> memref<?x1x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  %r = memref.expand_shape %m [[0], [1, 2]] output_shape [%rows, 1, %columns]
      : memref<?x?xf32> into memref<?x1x?xf32>
  return %r : memref<?x1x?xf32>
}

// -----
// memref.reinterpret_cast
func.func @main(%m: memref<4xf32>) -> memref<2x2xf32> {
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [2, 1]
      : memref<4xf32> to memref<2x2xf32>
  return %r : memref<2x2xf32>
}

// -----
// memref.reinterpret_cast
func.func @main(%m: memref<4xf32>, %offset: index, %size: index)
    -> memref<?xf32, strided<[1], offset: ?>> {
  %r = memref.reinterpret_cast %m to offset: [%offset], sizes: [%size], strides: [1]
      : memref<4xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %r : memref<?xf32, strided<[1], offset: ?>>
}

// -----
// memref.reshape
func.func @main(%m: memref<4xf32>, %rows: index) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %columns = arith.divui %c4, %rows : index
  %shape = memref.alloca() : memref<2xindex>
  memref.store %rows, %shape[%c0] : memref<2xindex>
  memref.store %columns, %shape[%c1] : memref<2xindex>
  %r = memref.reshape %m(%shape) : (memref<4xf32>, memref<2xindex>) -> memref<?x?xf32>
  return %r : memref<?x?xf32>
}

// -----
// memref.transpose
func.func @main(%m: memref<2x3xf32>) -> memref<3x2xf32, strided<[1, 3]>> {
  %r = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  return %r : memref<3x2xf32, strided<[1, 3]>>
}

// -----
// memref.view
func.func @main(%m: memref<4xi8>, %shift: index) -> memref<2xi8> {
  %r = memref.view %m[%shift][] : memref<4xi8> to memref<2xi8>
  return %r : memref<2xi8>
}

// -----
// memref.extract_strided_metadata
func.func @main(%m: memref<?xf32, strided<[?], offset: ?>>) -> (index, index, index) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
      : memref<?xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
  return %offset, %size, %stride : index, index, index
}

// -----
// memref.extract_aligned_pointer_as_index
func.func @main(%m: memref<4xf32>) -> index {
  %r = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  return %r : index
}

// -----
// memref.assume_alignment
func.func @main(%m: memref<4xf32>) -> memref<4xf32> {
  %r = memref.assume_alignment %m, 4 : memref<4xf32>
  return %r : memref<4xf32>
}

// -----
// memref.distinct_objects
func.func @main(%a: memref<4xf32>, %b: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %r:2 = memref.distinct_objects %a, %b : memref<4xf32>, memref<4xf32>
  return %r#0, %r#1 : memref<4xf32>, memref<4xf32>
}

// -----
// memref.atomic_rmw
func.func @main(%x: i32, %m: memref<4xi32>, %i: index) -> i32 {
  %r = memref.atomic_rmw addi %x, %m[%i] : (i32, memref<4xi32>) -> i32
  return %r : i32
}

// -----
// memref.generic_atomic_rmw
func.func @main(%x: i32, %m: memref<4xi32>, %i: index) -> i32 {
  %r = memref.generic_atomic_rmw %m[%i] : memref<4xi32> {
^bb0(%old: i32):
    %new = arith.subi %old, %x : i32
    memref.atomic_yield %new : i32
  }
  return %r : i32
}

// -----
// memref.get_global
memref.global "private" constant @table : memref<4xi32> = dense<[3, 1, 4, 2]>
func.func @main(%i: index) -> i32 {
  %m = memref.get_global @table : memref<4xi32>
  %r = memref.load %m[%i] : memref<4xi32>
  return %r : i32
}

// -----
// memref.prefetch
func.func @main(%m: memref<4xf32>, %i: index) -> f32 {
  memref.prefetch %m[%i], read, locality<1>, data : memref<4xf32>
  %r = memref.load %m[%i] : memref<4xf32>
  return %r : f32
}
