func.func @clamp_to_infinities(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @clamp_replaces_nan(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @clamp_to_minus_infinity(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0xFF800000 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @clamp_to_signed_range(%x: tensor<2xi8>) -> tensor<2xi8> {
  %r = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @clamp_to_unsigned_range(%x: tensor<2xui8>) -> tensor<2xui8> {
  %r = tosa.clamp %x {min_val = 0 : ui8, max_val = 255 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  return %r : tensor<2xui8>
}

// -----

func.func @pool_of_one_pixel(%x: tensor<2x1x1x3xf32>) -> tensor<2x1x1x3xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x1x1x3xf32>) -> tensor<2x1x1x3xf32>
  return %r : tensor<2x1x1x3xf32>
}

// -----

func.func @negate_floats_twice(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %t = tosa.negate %x, %zp, %zp : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  %r = tosa.negate %t, %zp, %zp : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @negate_integers_twice(%x: tensor<2xi8>) -> tensor<2xi8> {
  %zp = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %t = tosa.negate %x, %zp, %zp : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %r = tosa.negate %t, %zp, %zp : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @cast_true() -> tensor<2xf32> {
  %x = "tosa.const"() <{values = dense<true> : tensor<2xi1>}> : () -> tensor<2xi1>
  %r = tosa.cast %x : (tensor<2xi1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

func.func @cast_fraction_to_bool() -> tensor<2xi1> {
  %x = "tosa.const"() <{values = dense<0.25> : tensor<2xf32>}> : () -> tensor<2xf32>
  %r = tosa.cast %x : (tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

func.func @cast_saturates() -> tensor<2xi8> {
  %x = "tosa.const"() <{values = dense<300.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %r = tosa.cast %x : (tensor<2xf32>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @cast_extends() -> tensor<2xi32> {
  %x = "tosa.const"() <{values = dense<-3> : tensor<2xi8>}> : () -> tensor<2xi8>
  %r = tosa.cast %x : (tensor<2xi8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @greater_ui8() -> tensor<2xi1> {
  %a = "tosa.const"() <{values = dense<200> : tensor<2xui8>}> : () -> tensor<2xui8>
  %b = "tosa.const"() <{values = dense<7> : tensor<2xui8>}> : () -> tensor<2xui8>
  %r = tosa.greater %a, %b : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

func.func @greater_f32() -> tensor<2xi1> {
  %a = "tosa.const"() <{values = dense<1.5> : tensor<2xf32>}> : () -> tensor<2xf32>
  %b = "tosa.const"() <{values = dense<2.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %r = tosa.greater %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

func.func @greater_equal_ui8() -> tensor<2xi1> {
  %a = "tosa.const"() <{values = dense<200> : tensor<2xui8>}> : () -> tensor<2xui8>
  %b = "tosa.const"() <{values = dense<7> : tensor<2xui8>}> : () -> tensor<2xui8>
  %r = tosa.greater_equal %a, %b : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

func.func @greater_equal_i32() -> tensor<2xi1> {
  %a = "tosa.const"() <{values = dense<-1> : tensor<2xi32>}> : () -> tensor<2xi32>
  %b = "tosa.const"() <{values = dense<-1> : tensor<2xi32>}> : () -> tensor<2xi32>
  %r = tosa.greater_equal %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return %r : tensor<2xi1>
}

// -----

func.func @bilinear_resize_scales(%x: tensor<1x2x1x1xi32>) -> tensor<1x2x1x1xi32> {
  %a = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %b = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %a, %b, %b {mode = BILINEAR} : (tensor<1x2x1x1xi32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x1x1xi32>
  return %r : tensor<1x2x1x1xi32>
}

// -----

func.func @nearest_resize_keeps(%x: tensor<1x2x1x1xi32>) -> tensor<1x2x1x1xi32> {
  %scale = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %x, %scale, %none, %none {mode = NEAREST_NEIGHBOR} : (tensor<1x2x1x1xi32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2x1x1xi32>
  return %r : tensor<1x2x1x1xi32>
}
