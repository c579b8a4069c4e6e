// tosa.add tosa.sub tosa.maximum tosa.minimum tosa.pow
func.func @main(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %r = tosa.add %x, %y : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// tosa.add tosa.sub tosa.maximum tosa.minimum
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = tosa.add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// tosa.add tosa.sub tosa.maximum tosa.minimum tosa.intdiv tosa.bitwise_and tosa.bitwise_or tosa.bitwise_xor
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.add %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.logical_left_shift tosa.logical_right_shift
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.logical_left_shift %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.arithmetic_right_shift
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.arithmetic_right_shift %x, %y {round = true}
      : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.logical_and tosa.logical_or tosa.logical_xor
func.func @main(%x: tensor<2xi1>, %y: tensor<2xi1>) -> tensor<2xi1> {
  %r = tosa.logical_and %x, %y : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----
// tosa.logical_not
func.func @main(%x: tensor<2xi1>) -> tensor<2xi1> {
  %r = tosa.logical_not %x : (tensor<2xi1>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----
// tosa.abs tosa.ceil tosa.floor tosa.exp tosa.log tosa.reciprocal tosa.rsqrt tosa.sigmoid tosa.tanh tosa.erf tosa.sin tosa.cos tosa.identity
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// tosa.abs tosa.bitwise_not tosa.clz
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.mul
func.func @main(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %y, %shift : (tensor<2x3xf32>, tensor<1x3xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// tosa.mul
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %shift = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %y, %shift : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.mul
func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<2xi32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %y, %shift : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.negate
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.negate %x, %zero, %zero : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// tosa.negate
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %point = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.negate %x, %point, %point : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.equal tosa.greater tosa.greater_equal
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xi1> {
  %r = tosa.equal %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----
// tosa.equal tosa.greater tosa.greater_equal
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi1> {
  %r = tosa.equal %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----
// tosa.select
func.func @main(%x: tensor<2xi1>, %y: tensor<2xf32>, %z: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.select %x, %y, %z : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// tosa.clamp
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %x {min_val = 0.0 : f32, max_val = 2.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// tosa.clamp
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = tosa.clamp %x {min_val = -1 : i8, max_val = 4 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.cast
func.func @main(%x: tensor<2xf32>) -> tensor<2xi8> {
  %r = tosa.cast %x : (tensor<2xf32>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.cast
func.func @main(%x: tensor<2xi32>) -> tensor<2xf32> {
  %r = tosa.cast %x : (tensor<2xi32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// tosa.cast
func.func @main(%x: tensor<2xi32>) -> tensor<2xi8> {
  %r = tosa.cast %x : (tensor<2xi32>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.cast
func.func @main(%x: tensor<2xi8>) -> tensor<2xi32> {
  %r = tosa.cast %x : (tensor<2xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.cast
func.func @main(%x: tensor<2xf32>) -> tensor<2xf16> {
  %r = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf16>
  return %r : tensor<2xf16>
}

// -----
// tosa.reduce_sum tosa.reduce_product tosa.reduce_max tosa.reduce_min
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %r = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}

// -----
// tosa.reduce_sum tosa.reduce_max tosa.reduce_min
func.func @main(%x: tensor<2x3xi32>) -> tensor<1x3xi32> {
  %r = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x3xi32>) -> tensor<1x3xi32>
  return %r : tensor<1x3xi32>
}

// -----
// tosa.reduce_all tosa.reduce_any
func.func @main(%x: tensor<2x3xi1>) -> tensor<2x1xi1> {
  %r = tosa.reduce_all %x {axis = 1 : i32} : (tensor<2x3xi1>) -> tensor<2x1xi1>
  return %r : tensor<2x1xi1>
}

// -----
// tosa.argmax
func.func @main(%x: tensor<2x3xf32>) -> tensor<2xi32> {
  %r = tosa.argmax %x {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.concat
func.func @main(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) -> tensor<3x3xf32> {
  %r = tosa.concat %x, %y {axis = 0 : i32} : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

// -----
// tosa.reverse
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = tosa.reverse %x {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// tosa.transpose
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %r = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// -----
// tosa.transpose
func.func @main(%x: tensor<2x3x1xf32>) -> tensor<3x1x2xf32> {
  %r = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x1xf32>) -> tensor<3x1x2xf32>
  return %r : tensor<3x1x2xf32>
}

// -----
// tosa.pad
func.func @main(%x: tensor<2x2xf32>, %y: tensor<1xf32>) -> tensor<3x4xf32> {
  %padding = tosa.const_shape {values = dense<[1, 0, 0, 2]> : tensor<4xindex>}
      : () -> !tosa.shape<4>
  %r = tosa.pad %x, %padding, %y
      : (tensor<2x2xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----
// tosa.reshape
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %shape = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %shape : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// -----
// tosa.reshape
func.func @main(%x: tensor<?x2xf32>) -> tensor<?xf32> {
  %shape = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.reshape %x, %shape : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// tosa.slice
func.func @main(%x: tensor<3x4xf32>) -> tensor<2x2xf32> {
  %start = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.slice %x, %start, %size
      : (tensor<3x4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// tosa.tile
func.func @main(%x: tensor<2x1xf32>) -> tensor<4x3xf32> {
  %multiples = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.tile %x, %multiples : (tensor<2x1xf32>, !tosa.shape<2>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// -----
// tosa.gather
func.func @main(%x: tensor<1x4x2xf32>) -> tensor<1x2x2xf32> {
  %rows = "tosa.const"() <{values = dense<[[3, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %r = tosa.gather %x, %rows : (tensor<1x4x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// tosa.scatter
func.func @main(%x: tensor<1x4x2xf32>, %y: tensor<1x2x2xf32>) -> tensor<1x4x2xf32> {
  %rows = "tosa.const"() <{values = dense<[[3, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %r = tosa.scatter %x, %rows, %y
      : (tensor<1x4x2xf32>, tensor<1x2xi32>, tensor<1x2x2xf32>) -> tensor<1x4x2xf32>
  return %r : tensor<1x4x2xf32>
}

// -----
// tosa.matmul
func.func @main(%x: tensor<1x2x3xf32>, %y: tensor<1x3x2xf32>) -> tensor<1x2x2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.matmul %x, %y, %zero, %zero
      : (tensor<1x2x3xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// tosa.matmul
func.func @main(%x: tensor<1x2x3xi8>, %y: tensor<1x3x2xi8>) -> tensor<1x2x2xi32> {
  %point = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.matmul %x, %y, %point, %point
      : (tensor<1x2x3xi8>, tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

// -----
// tosa.conv2d
func.func @main(%x: tensor<1x2x3x1xf32>, %y: tensor<2x2x2x1xf32>, %z: tensor<2xf32>)
    -> tensor<1x2x2x2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.conv2d %x, %y, %z, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>,
       stride = array<i64: 1, 1>}
      : (tensor<1x2x3x1xf32>, tensor<2x2x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x2x2x2xf32>
  return %r : tensor<1x2x2x2xf32>
}

// -----
// tosa.conv2d
func.func @main(%x: tensor<1x2x3x1xi8>, %y: tensor<2x2x2x1xi8>, %z: tensor<2xi32>)
    -> tensor<1x2x2x2xi32> {
  %point = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.conv2d %x, %y, %z, %point, %point
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>,
       stride = array<i64: 1, 1>}
      : (tensor<1x2x3x1xi8>, tensor<2x2x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x2x2x2xi32>
  return %r : tensor<1x2x2x2xi32>
}

// -----
// tosa.depthwise_conv2d
func.func @main(%x: tensor<1x2x3x2xf32>, %y: tensor<2x2x2x1xf32>, %z: tensor<2xf32>)
    -> tensor<1x2x2x2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.depthwise_conv2d %x, %y, %z, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>,
       stride = array<i64: 1, 1>}
      : (tensor<1x2x3x2xf32>, tensor<2x2x2x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x2x2x2xf32>
  return %r : tensor<1x2x2x2xf32>
}

// -----
// tosa.conv3d
func.func @main(%x: tensor<1x2x2x3x1xf32>, %y: tensor<1x2x2x2x1xf32>, %z: tensor<1xf32>)
    -> tensor<1x1x1x2x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.conv3d %x, %y, %z, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>,
       stride = array<i64: 1, 1, 1>}
      : (tensor<1x2x2x3x1xf32>, tensor<1x2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x1x1x2x1xf32>
  return %r : tensor<1x1x1x2x1xf32>
}

// -----
// tosa.transpose_conv2d
func.func @main(%x: tensor<1x2x2x1xf32>, %y: tensor<1x2x2x1xf32>, %z: tensor<1xf32>)
    -> tensor<1x4x3x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %y, %z, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
      : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x4x3x1xf32>
  return %r : tensor<1x4x3x1xf32>
}

// -----
// tosa.max_pool2d
func.func @main(%x: tensor<1x2x3x1xf32>) -> tensor<1x2x2x1xf32> {
  %r = tosa.max_pool2d %x
      {kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x3x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// -----
// tosa.avg_pool2d
func.func @main(%x: tensor<1x2x3x1xf32>) -> tensor<1x2x2x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.avg_pool2d %x, %zero, %zero
      {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 0>,
       stride = array<i64: 1, 1>}
      : (tensor<1x2x3x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// -----
// tosa.avg_pool2d
func.func @main(%x: tensor<1x2x3x1xi8>) -> tensor<1x2x2x1xi8> {
  %point = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.avg_pool2d %x, %point, %point
      {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 0, 0>,
       stride = array<i64: 1, 1>}
      : (tensor<1x2x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %r : tensor<1x2x2x1xi8>
}

// -----
// tosa.resize
func.func @main(%x: tensor<1x2x2x1xf32>) -> tensor<1x3x3x1xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR}
      : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x1xf32>
  return %r : tensor<1x3x3x1xf32>
}

// -----
// tosa.resize
func.func @main(%x: tensor<1x2x2x1xf32>) -> tensor<1x3x3x1xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x1xf32>
  return %r : tensor<1x3x3x1xf32>
}

// -----
// tosa.rescale
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %point = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.rescale %x, %multiplier, %shift, %point, %point
      {input_unsigned = false, output_unsigned = false, per_channel = false,
       rounding_mode = SINGLE_ROUND, scale32 = true}
      : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.table
func.func @main(%x: tensor<2xi8>, %y: tensor<256xi8>) -> tensor<2xi8> {
  %r = tosa.table %x, %y : (tensor<2xi8>, tensor<256xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----
// tosa.rfft2d
func.func @main(%x: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %r:2 = tosa.rfft2d %x : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %r#0, %r#1 : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}

// -----
// tosa.fft2d
func.func @main(%x: tensor<1x2x2xf32>, %y: tensor<1x2x2xf32>)
    -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %r:2 = tosa.fft2d %x, %y {inverse = false}
      : (tensor<1x2x2xf32>, tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %r#0, %r#1 : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}

// -----
// tosa.apply_scale
func.func @main(%x: i32) -> i32 {
  %multiplier = arith.constant 1073741824 : i32
  %shift = arith.constant 32 : i8
  %r = tosa.apply_scale %x, %multiplier, %shift {rounding_mode = DOUBLE_ROUND}
      : (i32, i32, i8) -> i32
  return %r : i32
}

// -----
// tosa.const
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %r = tosa.add %x, %c : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// tosa.cond_if
func.func @main(%c: tensor<i1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> {
    tosa.yield %x : tensor<2xf32>
  } else {
    tosa.yield %y : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----
// tosa.while_loop
func.func @main(%first: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  %two = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
  %r = tosa.while_loop (%i = %first) : (tensor<i32>) -> tensor<i32> {
    %more = tosa.greater %limit, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
^bb0(%j: tensor<i32>):
    %next = tosa.add %j, %two : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}
