// kind: invalid-ir, on an absurd program
// upstream: not found
func.func @main(%x: tensor<2xi8>) -> tensor<3xi8> {
  %y = tosa.clamp %x {min_val = 0 : i8, max_val = 7 : i8} : (tensor<2xi8>) -> tensor<?xi8>
  %r = tosa.clamp %y {min_val = 1 : i8, max_val = 9 : i8} : (tensor<?xi8>) -> tensor<3xi8>
  return %r : tensor<3xi8>
}

// -----

func.func @main(%c: tensor<2xi1>, %x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %n = tosa.logical_not %c : (tensor<2xi1>) -> tensor<?xi1>
  %r = tosa.select %n, %x, %y : (tensor<?xi1>, tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// -----

func.func @main(%x: tensor<2x3xf32>) -> tensor<4x4xf32> {
  %y = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<?x?xf32>
  %r = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// -----

func.func @main(%x: tensor<1x3x1x1xf32>, %w: tensor<1x1x1x1xf32>, %b: tensor<1xf32>) -> tensor<1x2x1x1xf32> {
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %p = tosa.const_shape {values = dense<[0, 0, -1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %y = tosa.pad %x, %p, %zp : (tensor<1x3x1x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x?x1x1xf32>
  %r = tosa.conv2d %y, %w, %b, %zp, %zp {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x?x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1x1xf32>
  return %r : tensor<1x2x1x1xf32>
}

// -----

func.func @main(%x: tensor<1x3x1x1xi8>) -> tensor<1x7x1x1xi8> {
  %z = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %p = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %y = tosa.pad %x, %p, %z : (tensor<1x3x1x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x?x1x1xi8>
  %r = tosa.max_pool2d %y {kernel = array<i64: 2, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x?x1x1xi8>) -> tensor<1x7x1x1xi8>
  return %r : tensor<1x7x1x1xi8>
}

// -----

// near miss
func.func @main(%x: tensor<1x3x1x1xi8>) -> tensor<1x3x1x1xi8> {
  %z = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %p = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %y = tosa.pad %x, %p, %z : (tensor<1x3x1x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x?x1x1xi8>
  %r = tosa.max_pool2d %y {kernel = array<i64: 2, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x?x1x1xi8>) -> tensor<1x3x1x1xi8>
  return %r : tensor<1x3x1x1xi8>
}

// -----

// near miss
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %y = tosa.clamp %x {min_val = 0 : i8, max_val = 7 : i8} : (tensor<2xi8>) -> tensor<?xi8>
  %r = tosa.clamp %y {min_val = 1 : i8, max_val = 9 : i8} : (tensor<?xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}
