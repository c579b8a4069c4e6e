func.func @cast_of_transposed(%m: memref<2x2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %any = memref.cast %m : memref<2x2xi32> to memref<2x2xi32, strided<[?, ?]>>
  %t = memref.transpose %any (i, j) -> (j, i) : memref<2x2xi32, strided<[?, ?]>> to memref<2x2xi32, strided<[?, ?]>>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = memref.reinterpret_cast %t to offset: [0], sizes: [2, 2], strides: [%c2, %c1]
      : memref<2x2xi32, strided<[?, ?]>> to memref<2x2xi32, strided<[?, ?]>>
  %r = memref.load %v[%c0, %c1] : memref<2x2xi32, strided<[?, ?]>>
  return %r : i32
}

// -----

func.func @cast_to_own_type(%m: memref<2xi32>) -> memref<2xi32> {
  %r = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<2xi32> to memref<2xi32>
  return %r : memref<2xi32>
}

// -----

func.func @dim_under_a_branch(%m: memref<2xi32>, %shape: memref<?xindex>, %axis: index, %c: i1) -> index {
  %v = memref.reshape %m(%shape) : (memref<2xi32>, memref<?xindex>) -> memref<*xi32>
  %r = scf.if %c -> index {
    %d = memref.dim %v, %axis : memref<*xi32>
    scf.yield %d : index
  } else {
    scf.yield %axis : index
  }
  return %r : index
}

// -----

func.func @dim_of_reshape(%m: memref<2xi32>, %shape: memref<?xindex>, %axis: index) -> index {
  %v = memref.reshape %m(%shape) : (memref<2xi32>, memref<?xindex>) -> memref<*xi32>
  %r = memref.dim %v, %axis : memref<*xi32>
  return %r : index
}

// -----

func.func @cast_of_views(%m: memref<8xi32>) -> memref<2xi32> {
  %head = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %any = memref.cast %head : memref<4xi32, strided<[1]>> to memref<?xi32, strided<[1]>>
  %r = memref.reinterpret_cast %any to offset: [0], sizes: [2], strides: [1] : memref<?xi32, strided<[1]>> to memref<2xi32>
  return %r : memref<2xi32>
}
