// linalg.add linalg.sub linalg.mul linalg.div linalg.max linalg.min linalg.powf
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.add ins(%x, %y : tensor<2xf32>, tensor<2xf32>)
      outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// linalg.add linalg.sub linalg.mul
func.func @main(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<?xf32>) {
  linalg.add ins(%x, %y : memref<?xf32>, memref<?xf32>) outs(%out : memref<?xf32>)
  return
}

// -----
// linalg.div_unsigned
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.div_unsigned ins(%x, %y : tensor<2xi32>, tensor<2xi32>)
      outs(%out : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// linalg.exp linalg.log linalg.abs linalg.ceil linalg.floor linalg.negf linalg.reciprocal linalg.round linalg.sqrt linalg.rsqrt linalg.square linalg.tanh linalg.erf
func.func @main(%x: tensor<2xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.exp ins(%x : tensor<2xf32>) outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// linalg.select
func.func @main(%x: tensor<2xi1>, %y: tensor<2xf32>, %z: tensor<2xf32>, %out: tensor<2xf32>)
    -> tensor<2xf32> {
  %r = linalg.select ins(%x, %y, %z : tensor<2xi1>, tensor<2xf32>, tensor<2xf32>)
      outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// linalg.fill
func.func @main(%x: f32, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.fill ins(%x : f32) outs(%out : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// linalg.copy
func.func @main(%x: tensor<2x3xf32>, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.copy ins(%x : tensor<2x3xf32>) outs(%out : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// linalg.fill
func.func @main(%x: f32, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.fill ins(%x : f32) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// linalg.copy
func.func @main(%x: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.copy ins(%x : tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// linalg.fill
func.func @main(%x: f32, %out: memref<4xf32>) {
  linalg.fill ins(%x : f32) outs(%out : memref<4xf32>)
  return
}

// -----
// linalg.copy
func.func @main(%x: memref<4xf32>, %out: memref<4xf32>) {
  linalg.copy ins(%x : memref<4xf32>) outs(%out : memref<4xf32>)
  return
}

// -----
// linalg.elementwise
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<sub>
      ins(%x, %y : tensor<2xf32>, tensor<2xf32>) outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// linalg.transpose
func.func @main(%x: tensor<2x3xf32>, %out: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %r = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%out : tensor<3x2xf32>) permutation = [1, 0]
  return %r : tensor<3x2xf32>
}

// -----
// linalg.transpose
func.func @main(%x: tensor<2x3x2xf32>, %out: tensor<3x2x2xf32>) -> tensor<3x2x2xf32> {
  %r = linalg.transpose ins(%x : tensor<2x3x2xf32>)
      outs(%out : tensor<3x2x2xf32>) permutation = [1, 2, 0]
  return %r : tensor<3x2x2xf32>
}

// -----
// linalg.transpose
func.func @main(%x: memref<2x3xf32>, %out: memref<3x2xf32>) {
  linalg.transpose ins(%x : memref<2x3xf32>) outs(%out : memref<3x2xf32>) permutation = [1, 0]
  return
}

// -----
// linalg.broadcast
func.func @main(%x: tensor<3xf32>, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.broadcast ins(%x : tensor<3xf32>) outs(%out : tensor<2x3xf32>) dimensions = [0]
  return %r : tensor<2x3xf32>
}

// -----
// linalg.reduce
func.func @main(%x: tensor<2x3xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.reduce { arith.addi } ins(%x : tensor<2x3xi32>)
      outs(%out : tensor<2xi32>) dimensions = [1]
  return %r : tensor<2xi32>
}

// -----
// linalg.map
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.map { arith.subf } ins(%x, %y : tensor<2xf32>, tensor<2xf32>)
      outs(%out : tensor<2xf32>)
  return %r : tensor<2xf32>
}

// -----
// linalg.softmax
func.func @main(%x: tensor<2x3xf32>, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<2x3xf32>)
      outs(%out : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// linalg.matmul
func.func @main(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%x, %y : tensor<2x3xf32>, tensor<3x2xf32>)
      outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.matmul
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>, %out: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%out : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----
// linalg.matmul
func.func @main(%x: memref<2x3xf32>, %y: memref<3x2xf32>, %out: memref<2x2xf32>) {
  linalg.matmul ins(%x, %y : memref<2x3xf32>, memref<3x2xf32>) outs(%out : memref<2x2xf32>)
  return
}

// -----
// linalg.matmul
func.func @main(%x: tensor<2x3xi8>, %y: tensor<3x2xi8>, %out: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul ins(%x, %y : tensor<2x3xi8>, tensor<3x2xi8>)
      outs(%out : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----
// linalg.contract
func.func @main(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.contract
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %y : tensor<2x3xf32>, tensor<3x2xf32>) outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.matvec
func.func @main(%x: tensor<2x3xf32>, %y: tensor<3xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.matvec ins(%x, %y : tensor<2x3xf32>, tensor<3xf32>)
      outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----
// linalg.vecmat
func.func @main(%x: tensor<2xf32>, %y: tensor<2x3xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.vecmat ins(%x, %y : tensor<2xf32>, tensor<2x3xf32>)
      outs(%out : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----
// linalg.dot
func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>, %out: tensor<f32>) -> tensor<f32> {
  %r = linalg.dot ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%out : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

// -----
// linalg.batch_matmul
func.func @main(%x: tensor<2x2x3xf32>, %y: tensor<2x3x2xf32>, %out: tensor<2x2x2xf32>)
    -> tensor<2x2x2xf32> {
  %r = linalg.batch_matmul ins(%x, %y : tensor<2x2x3xf32>, tensor<2x3x2xf32>)
      outs(%out : tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return %r : tensor<2x2x2xf32>
}

// -----
// linalg.batch_reduce_matmul
func.func @main(%x: tensor<2x2x3xf32>, %y: tensor<2x3x2xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.batch_reduce_matmul ins(%x, %y : tensor<2x2x3xf32>, tensor<2x3x2xf32>)
      outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.batch_matvec
func.func @main(%x: tensor<2x2x3xf32>, %y: tensor<2x3xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.batch_matvec ins(%x, %y : tensor<2x2x3xf32>, tensor<2x3xf32>)
      outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.batch_vecmat
func.func @main(%x: tensor<2x3xf32>, %y: tensor<2x3x2xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.batch_vecmat ins(%x, %y : tensor<2x3xf32>, tensor<2x3x2xf32>)
      outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.mmt4d
func.func @main(%x: tensor<1x2x2x2xf32>, %y: tensor<1x2x2x2xf32>, %out: tensor<1x1x2x2xf32>)
    -> tensor<1x1x2x2xf32> {
  %r = linalg.mmt4d ins(%x, %y : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>)
      outs(%out : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %r : tensor<1x1x2x2xf32>
}

// -----
// linalg.quantized_matmul
func.func @main(%x: tensor<2x3xi8>, %y: tensor<3x2xi8>, %z: i32, %w: i32, %out: tensor<2x2xi32>)
    -> tensor<2x2xi32> {
  %r = linalg.quantized_matmul ins(%x, %y, %z, %w : tensor<2x3xi8>, tensor<3x2xi8>, i32, i32)
      outs(%out : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----
// linalg.conv_1d
func.func @main(%x: tensor<4xf32>, %y: tensor<2xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.conv_1d ins(%x, %y : tensor<4xf32>, tensor<2xf32>)
      outs(%out : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----
// linalg.conv_2d
func.func @main(%x: tensor<3x3xf32>, %y: tensor<2x2xf32>, %out: tensor<2x2xf32>)
    -> tensor<2x2xf32> {
  %r = linalg.conv_2d ins(%x, %y : tensor<3x3xf32>, tensor<2x2xf32>)
      outs(%out : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.conv_1d_nwc_wcf
func.func @main(%x: tensor<1x3x2xf32>, %y: tensor<2x2x2xf32>, %out: tensor<1x2x2xf32>)
    -> tensor<1x2x2xf32> {
  %r = linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<1>
      : tensor<1xi64>}
      ins(%x, %y : tensor<1x3x2xf32>, tensor<2x2x2xf32>)
          outs(%out : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// linalg.conv_1d_ncw_fcw
func.func @main(%x: tensor<1x2x3xf32>, %y: tensor<2x2x2xf32>, %out: tensor<1x2x2xf32>)
    -> tensor<1x2x2xf32> {
  %r = linalg.conv_1d_ncw_fcw {dilations = dense<1> : tensor<1xi64>, strides = dense<1>
      : tensor<1xi64>}
      ins(%x, %y : tensor<1x2x3xf32>, tensor<2x2x2xf32>)
          outs(%out : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// linalg.depthwise_conv_1d_nwc_wc
func.func @main(%x: tensor<1x3x2xf32>, %y: tensor<2x2xf32>, %out: tensor<1x2x2xf32>)
    -> tensor<1x2x2xf32> {
  %r = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<1> : tensor<1xi64>, strides = dense<1>
      : tensor<1xi64>}
      ins(%x, %y : tensor<1x3x2xf32>, tensor<2x2xf32>)
          outs(%out : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// linalg.conv_2d_nhwc_hwcf linalg.conv_2d_nhwc_fhwc
func.func @main(%x: tensor<1x3x2x2xf32>, %y: tensor<2x2x2x2xf32>, %out: tensor<1x2x1x2xf32>)
    -> tensor<1x2x1x2xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x3x2x2xf32>, tensor<2x2x2x2xf32>)
          outs(%out : tensor<1x2x1x2xf32>) -> tensor<1x2x1x2xf32>
  return %r : tensor<1x2x1x2xf32>
}

// -----
// linalg.conv_2d_nchw_fchw
func.func @main(%x: tensor<1x2x3x2xf32>, %y: tensor<2x2x2x2xf32>, %out: tensor<1x2x2x1xf32>)
    -> tensor<1x2x2x1xf32> {
  %r = linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x2x3x2xf32>, tensor<2x2x2x2xf32>)
          outs(%out : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// -----
// linalg.depthwise_conv_2d_nhwc_hwc
func.func @main(%x: tensor<1x3x2x2xf32>, %y: tensor<2x2x2xf32>, %out: tensor<1x2x1x2xf32>)
    -> tensor<1x2x1x2xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x3x2x2xf32>, tensor<2x2x2xf32>)
          outs(%out : tensor<1x2x1x2xf32>) -> tensor<1x2x1x2xf32>
  return %r : tensor<1x2x1x2xf32>
}

// -----
// linalg.depthwise_conv_2d_nhwc_hwcm
func.func @main(%x: tensor<1x3x2x2xf32>, %y: tensor<2x2x2x1xf32>, %out: tensor<1x2x1x2x1xf32>)
    -> tensor<1x2x1x2x1xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x3x2x2xf32>, tensor<2x2x2x1xf32>)
          outs(%out : tensor<1x2x1x2x1xf32>) -> tensor<1x2x1x2x1xf32>
  return %r : tensor<1x2x1x2x1xf32>
}

// -----
// linalg.depthwise_conv_2d_nchw_chw
func.func @main(%x: tensor<1x2x3x2xf32>, %y: tensor<2x2x2xf32>, %out: tensor<1x2x2x1xf32>)
    -> tensor<1x2x2x1xf32> {
  %r = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x2x3x2xf32>, tensor<2x2x2xf32>)
          outs(%out : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// -----
// linalg.pooling_nhwc_sum linalg.pooling_nhwc_max linalg.pooling_nhwc_min
func.func @main(%x: tensor<1x3x3x1xf32>, %y: tensor<2x2xf32>, %out: tensor<1x2x2x1xf32>)
    -> tensor<1x2x2x1xf32> {
  %r = linalg.pooling_nhwc_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x3x3x1xf32>, tensor<2x2xf32>)
          outs(%out : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// -----
// linalg.pooling_nchw_sum linalg.pooling_nchw_max
func.func @main(%x: tensor<1x1x3x3xf32>, %y: tensor<2x2xf32>, %out: tensor<1x1x2x2xf32>)
    -> tensor<1x1x2x2xf32> {
  %r = linalg.pooling_nchw_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<1>
      : tensor<2xi64>}
      ins(%x, %y : tensor<1x1x3x3xf32>, tensor<2x2xf32>)
          outs(%out : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %r : tensor<1x1x2x2xf32>
}

// -----
// linalg.pooling_nwc_sum linalg.pooling_nwc_max linalg.pooling_nwc_min
func.func @main(%x: tensor<1x3x2xf32>, %y: tensor<2xf32>, %out: tensor<1x2x2xf32>)
    -> tensor<1x2x2xf32> {
  %r = linalg.pooling_nwc_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<1>
      : tensor<1xi64>}
      ins(%x, %y : tensor<1x3x2xf32>, tensor<2xf32>)
          outs(%out : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}

// -----
// linalg.generic
func.func @main(%x: tensor<3x2xf32>, %y: tensor<3xf32>, %out: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<3x2xf32>, tensor<3xf32>) outs(%out : tensor<2x3xf32>) {
^bb0(%a: f32, %b: f32, %old: f32):
    %new = arith.subf %a, %b : f32
    linalg.yield %new : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----
// linalg.generic
func.func @main(%x: tensor<2x3xi32>, %out: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x3xi32>) outs(%out : tensor<2xi32>) {
^bb0(%a: i32, %old: i32):
    %new = arith.addi %old, %a : i32
    linalg.yield %new : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----
// linalg.generic
func.func @main(%x: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<?xf32>) outs(%out : tensor<?xf32>) {
^bb0(%a: f32, %old: f32):
    %new = arith.negf %a : f32
    linalg.yield %new : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// linalg.generic
func.func @main(%x: memref<4xf32>, %out: memref<4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : memref<4xf32>) outs(%out : memref<4xf32>) {
^bb0(%a: f32, %old: f32):
    %new = arith.negf %a : f32
    linalg.yield %new : f32
  }
  return
}

// -----
// linalg.index
func.func @main(%out: tensor<2x3xindex>) -> tensor<2x3xindex> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<2x3xindex>) {
^bb0(%old: index):
    %new = linalg.index 1 : index
    linalg.yield %new : index
  } -> tensor<2x3xindex>
  return %r : tensor<2x3xindex>
}

// -----
// linalg.pack
func.func @main(%x: tensor<4x2xf32>, %out: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %r = linalg.pack %x outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %out
      : tensor<4x2xf32> -> tensor<2x2x2xf32>
  return %r : tensor<2x2x2xf32>
}

// -----
// linalg.pack
func.func @main(%x: tensor<3xf32>, %pad: f32, %out: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [2] into %out
      : tensor<3xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----
// linalg.unpack
func.func @main(%x: tensor<2x2x2xf32>, %out: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %r = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %out
      : tensor<2x2x2xf32> -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
