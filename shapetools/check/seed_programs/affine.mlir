// affine.apply
func.func @main(%i: index, %n: index) -> index {
  %r = affine.apply affine_map<(i)[n] -> (i * 2 + n + 1)>(%i)[%n]
  return %r : index
}

// -----
// affine.apply
func.func @main(%i: index, %n: index) -> index {
  %r = affine.apply affine_map<(i)[n] -> (i floordiv 2 + i mod 3 + n ceildiv 4)>(%i)[%n]
  return %r : index
}

// -----
// affine.min affine.max
func.func @main(%i: index, %n: index) -> index {
  %r = affine.min affine_map<(i)[n] -> (2, n - i)>(%i)[%n]
  return %r : index
}

// -----
// affine.delinearize_index
func.func @main(%i: index) -> (index, index) {
  %r:2 = affine.delinearize_index %i into (2, 3) : index, index
  return %r#0, %r#1 : index, index
}

// -----
// affine.delinearize_index
func.func @main(%i: index, %n: index) -> (index, index, index) {
  %r:3 = affine.delinearize_index %i into (%n, 2) : index, index, index
  return %r#0, %r#1, %r#2 : index, index, index
}

// -----
// affine.linearize_index
func.func @main(%i: index, %j: index) -> index {
  %r = affine.linearize_index disjoint [%i, %j] by (3, 4) : index
  return %r : index
}

// -----
// affine.linearize_index
func.func @main(%i: index, %j: index, %n: index) -> index {
  %r = affine.linearize_index [%i, %j] by (%n) : index
  return %r : index
}

// -----
// affine.load
func.func @main(%m: memref<4xf32>, %i: index) -> f32 {
  %r = affine.load %m[%i + 1] : memref<4xf32>
  return %r : f32
}

// -----
// affine.store
func.func @main(%x: f32, %m: memref<4xf32>, %i: index) {
  affine.store %x, %m[%i + 1] : memref<4xf32>
  return
}

// -----
// affine.vector_load
func.func @main(%m: memref<4xf32>, %i: index) -> vector<2xf32> {
  %r = affine.vector_load %m[%i] : memref<4xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// affine.vector_store
func.func @main(%v: vector<2xf32>, %m: memref<4xf32>, %i: index) {
  affine.vector_store %v, %m[%i] : memref<4xf32>, vector<2xf32>
  return
}

// -----
// affine.prefetch
func.func @main(%m: memref<4xf32>, %i: index) -> f32 {
  affine.prefetch %m[%i], read, locality<1>, data : memref<4xf32>
  %r = affine.load %m[%i] : memref<4xf32>
  return %r : f32
}

// -----
// affine.for
func.func @main(%source: memref<4xf32>, %target: memref<4xf32>) {
  affine.for %i = 0 to 3 {
    %x = affine.load %source[%i] : memref<4xf32>
    affine.store %x, %target[%i + 1] : memref<4xf32>
  }
  return
}

// -----
// affine.for
func.func @main(%source: memref<2x3xf32>, %target: memref<3x2xf32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %x = affine.load %source[%i, %j] : memref<2x3xf32>
      affine.store %x, %target[%j, %i] : memref<3x2xf32>
    }
  }
  return
}

// -----
// affine.for
func.func @main(%n: index, %first: index) -> index {
  %r = affine.for %i = 1 to %n step 2 iter_args(%sum = %first) -> index {
    %next = arith.addi %sum, %i : index
    affine.yield %next : index
  }
  return %r : index
}

// -----
// affine.if
func.func @main(%i: index, %n: index, %x: i32, %y: i32) -> i32 {
  %r = affine.if affine_set<(i)[n] : (i >= 0, n - i - 1 >= 0)>(%i)[%n] -> i32 {
    affine.yield %x : i32
  } else {
    affine.yield %y : i32
  }
  return %r : i32
}

// -----
// affine.if
func.func @main(%x: f32, %m: memref<4xf32>, %i: index) {
  affine.if affine_set<(i) : (i mod 2 == 0)>(%i) {
    affine.store %x, %m[%i] : memref<4xf32>
  }
  return
}

// -----
// affine.parallel
func.func @main(%x: f32, %m: memref<2x3xf32>, %n: index) {
  affine.parallel (%i, %j) = (0, 0) to (2, symbol(%n)) {
    affine.store %x, %m[%i, %j] : memref<2x3xf32>
  }
  return
}

// -----
// affine.parallel
func.func @main(%m: memref<4xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    %x = affine.load %m[%i] : memref<4xi32>
    affine.yield %x : i32
  }
  return %r : i32
}
