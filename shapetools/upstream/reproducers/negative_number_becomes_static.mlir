// kind: crash
// upstream: fixed in #189237
// call: [[4, 5, 6], false] -> [4]
func.func @main(%m: memref<3xi32>, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %size = arith.constant -2 : index
  %r = scf.if %c -> i32 {
    %view = memref.reinterpret_cast %m to offset: [0], sizes: [%size], strides: [1] : memref<3xi32> to memref<?xi32>
    %x = memref.load %view[%c0] : memref<?xi32>
    scf.yield %x : i32
  } else {
    %x = memref.load %m[%c0] : memref<3xi32>
    scf.yield %x : i32
  }
  return %r : i32
}

// -----

// call: [[4, 5, 6]] -> [5]
func.func @main(%m: memref<3xi32>) -> i32 {
  %c2 = arith.constant 2 : index
  %back = arith.constant -1 : index
  %view = memref.reinterpret_cast %m to offset: [%back], sizes: [4], strides: [1] : memref<3xi32> to memref<4xi32, strided<[1], offset: ?>>
  %r = memref.load %view[%c2] : memref<4xi32, strided<[1], offset: ?>>
  return %r : i32
}

// -----

// call: [[1, 2], false] -> [1]
func.func @main(%bytes: memref<2xi8>, %c: i1) -> i8 {
  %c0 = arith.constant 0 : index
  %size = arith.constant -1 : index
  %x = memref.load %bytes[%c0] : memref<2xi8>
  scf.if %c {
    %v = memref.view %bytes[%c0][%size] : memref<2xi8> to memref<?xi8>
    memref.store %x, %v[%c0] : memref<?xi8>
  }
  return %x : i8
}

// -----

// near miss
func.func @main(%m: memref<3xi32>, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %size = arith.constant 2 : index
  %r = scf.if %c -> i32 {
    %view = memref.reinterpret_cast %m to offset: [0], sizes: [%size], strides: [1] : memref<3xi32> to memref<?xi32>
    %x = memref.load %view[%c0] : memref<?xi32>
    scf.yield %x : i32
  } else {
    %x = memref.load %m[%c0] : memref<3xi32>
    scf.yield %x : i32
  }
  return %r : i32
}
