// An op of each kind that a helper takes, in its plain forms and in its odd ones.

func.func @constants(%x: i32, %f: f32, %w: i128, %v: vector<2xi8>) {
  %index = arith.constant 3 : index
  %least = arith.constant -9223372036854775808 : index
  %true = arith.constant true
  %byte = arith.constant -128 : i8
  %wide = arith.constant 36893488147419103232 : i128
  %half = arith.constant 0.5 : f32
  %scale = arith.constant 2.0 : f8E8M0FNU
  %splat = arith.constant dense<1> : vector<2xi8>
  %dense = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %none = arith.constant dense<> : tensor<0xi32>
  %poison = ub.poison : index
  %size = shape.const_size 2
  %shape = shape.const_shape [1, 2] : tensor<2xindex>
  %complex = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %sum, %carry = arith.addui_extended %x, %x : i32, i1
  return
}

func.func @tensors(%t: tensor<4x?xf32>, %s: tensor<4x6xf32>, %u: tensor<*xf32>, %z: tensor<f32>,
                   %i: index, %j: index, %f: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %minus = arith.constant -1 : index
  %poison = ub.poison : index
  %dim = tensor.dim %t, %c1 : tensor<4x?xf32>
  %any_dim = tensor.dim %u, %i : tensor<*xf32>
  %empty = tensor.empty(%i) : tensor<4x?xf32>
  %forget = tensor.cast %s : tensor<4x6xf32> to tensor<4x?xf32>
  %learn = tensor.cast %t : tensor<4x?xf32> to tensor<4x6xf32>
  %unrank = tensor.cast %s : tensor<4x6xf32> to tensor<*xf32>
  %slice = tensor.extract_slice %t[1, %i] [2, %j] [1, 2] : tensor<4x?xf32> to tensor<2x?xf32>
  %inner = tensor.extract_slice %slice[1, %c1] [1, 3] [1, %j] : tensor<2x?xf32> to tensor<3xf32>
  %odd = tensor.extract_slice %t[%poison, %minus] [%minus, 0] [0, -1] : tensor<4x?xf32> to tensor<?x0xf32>
  %scalar = tensor.extract_slice %z[] [] [] : tensor<f32> to tensor<f32>
  %insert = tensor.insert_slice %inner into %forget[0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x?xf32>
  %element = tensor.insert %f into %forget[%i, %j] : tensor<4x?xf32>
  %collapse = tensor.collapse_shape %s [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %expand = tensor.expand_shape %collapse [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [4, 2, %i] : tensor<4x?xf32> into tensor<4x2x?xf32>
  %join = tensor.collapse_shape %split [[0], [1, 2]] : tensor<4x2x?xf32> into tensor<4x?xf32>
  %unit = tensor.expand_shape %z [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %pad = tensor.pad %t low[0, %i] high[0, 0] {
  ^bb0(%a: index, %b: index):
    tensor.yield %f : f32
  } : tensor<4x?xf32> to tensor<4x?xf32>
  %concat = tensor.concat dim(1) %t, %s : (tensor<4x?xf32>, tensor<4x6xf32>) -> tensor<4x?xf32>
  return
}

func.func @buffers(%m: memref<4x?xf32>, %s: memref<4x6xf32>, %z: memref<f32>, %u: memref<*xf32>,
                   %tiled: memref<4x6xf32, affine_map<(a, b) -> (a floordiv 2, b)>>, %i: index) {
  %c1 = arith.constant 1 : index
  %dim = memref.dim %m, %c1 : memref<4x?xf32>
  %heap = memref.alloc(%i) : memref<4x?xf32>
  %stack = memref.alloca() : memref<2xf32>
  %forget = memref.cast %s : memref<4x6xf32> to memref<4x?xf32>
  %unrank = memref.cast %s : memref<4x6xf32> to memref<*xf32>
  %untile = memref.cast %tiled : memref<4x6xf32, affine_map<(a, b) -> (a floordiv 2, b)>> to memref<4x?xf32, affine_map<(a, b) -> (a floordiv 2, b)>>
  %view = memref.subview %s[1, 2] [2, 2] [1, 2] : memref<4x6xf32> to memref<2x2xf32, strided<[6, 2], offset: 8>>
  %row = memref.subview %forget[%i, 0] [1, 3] [1, 1] : memref<4x?xf32> to memref<3xf32, strided<[1], offset: ?>>
  %again = memref.reinterpret_cast %u to offset: [0], sizes: [4, %i], strides: [%i, 1] : memref<*xf32> to memref<4x?xf32, strided<[?, 1]>>
  %collapse = memref.collapse_shape %s [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %expand = memref.expand_shape %collapse [[0, 1]] output_shape [4, 6] : memref<24xf32> into memref<4x6xf32>
  memref.copy %forget, %m : memref<4x?xf32> to memref<4x?xf32>
  linalg.copy ins(%forget : memref<4x?xf32>) outs(%m : memref<4x?xf32>)
  return
}

func.func @vectors(%v: vector<2x4xf32>, %w: vector<4xf32>, %z: vector<f32>, %n: vector<[4]xf32>,
                   %m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %f: f32) {
  %row = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32>
  %element = vector.extract %v[%i, -1] : f32 from vector<2x4xf32>
  %insert = vector.insert %f, %v[1, %i] : f32 into vector<2x4xf32>
  %part = vector.extract_strided_slice %w {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %whole = vector.insert_strided_slice %part, %w {offsets = [0], strides = [1]} : vector<2xf32> into vector<4xf32>
  %read = vector.transfer_read %m[%i, %i], %f {in_bounds = [true, false]} : memref<?x?xf32>, vector<2x4xf32>
  %written = vector.transfer_write %w, %t[%i, %i] : vector<4xf32>, tensor<?x?xf32>
  vector.transfer_write %z, %m[%i, %i] : vector<f32>, memref<?x?xf32>
  return
}

func.func @structured(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>, %r: tensor<4xf32>,
                      %p: tensor<2x2x2x4xf32>, %f: f32) {
  %product = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                         iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x?xf32>) outs(%r : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %position = linalg.index 0 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  %forget = tensor.cast %c : tensor<4x8xf32> to tensor<4x?xf32>
  %fill = linalg.fill ins(%f : f32) outs(%forget : tensor<4x?xf32>) -> tensor<4x?xf32>
  %map = linalg.map { math.exp } ins(%r : tensor<4xf32>) outs(%r : tensor<4xf32>)
  %pack = linalg.pack %c inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %p : tensor<4x8xf32> -> tensor<2x2x2x4xf32>
  %unpack = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %c : tensor<2x2x2x4xf32> -> tensor<4x8xf32>
  return
}

func.func @control(%c: i1, %n: index, %x: f32, %t: tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %for = scf.for %i = %c0 to %c7 step %c2 iter_args(%carried = %x) -> f32 {
    %twice = arith.addf %carried, %carried : f32
    scf.yield %twice : f32
  }
  scf.for %i = %c0 to %c7 step %c0 {}
  scf.for %i = %c7 to %n step %n {}
  %if = scf.if %c -> index { scf.yield %c0 : index } else { scf.yield %n : index }
  scf.if %c {}
  %while = scf.while (%a = %x) : (f32) -> index {
    scf.condition(%c) %n : index
  } do {
  ^bb0(%b: index):
    scf.yield %x : f32
  }
  %all = scf.forall (%i, %j) = (0, 1) to (4, %n) step (1, 2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  %reduced = scf.parallel (%i) = (%c0) to (%n) step (%c2) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  cf.br ^next(%n : index)
^next(%m: index):
  return
}

func.func @affine(%m: memref<?xf32>, %n: index, %x: f32) {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %apply = affine.apply affine_map<()[s] -> (s * 2 + 1)>()[%n]
  %huge = affine.apply affine_map<()[s] -> (s * 9223372036854775807)>()[%apply]
  %by_zero = affine.apply affine_map<()[s, t] -> (s floordiv t)>()[%n, %c0]
  %min = affine.min affine_map<()[s] -> (s, 4)>()[%apply]
  %max = affine.max affine_map<(d) -> (d, 0)>(%n)
  %for = affine.for %i = 1 to 9 step 2 iter_args(%carried = %x) -> f32 {
    %next = affine.apply affine_map<(d) -> (d + 1)>(%i)
    %load = affine.load %m[%next] : memref<?xf32>
    affine.store %load, %m[%i + symbol(%n)] : memref<?xf32>
    affine.yield %load : f32
  }
  affine.for %i = %apply to %n {}
  affine.parallel (%i) = (0) to (%n) {}
  %parts:2 = affine.delinearize_index %n into (%c4, 8) : index, index
  %open:2 = affine.delinearize_index %n into (8) : index, index
  %flat = affine.linearize_index [%parts#0, %parts#1] by (%n) : index
  return
}
