// math.exp math.exp2 math.expm1 math.log math.log2 math.log10 math.log1p math.sqrt math.rsqrt math.cbrt math.erf math.erfc
func.func @main(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}

// -----
// math.sin math.cos math.tan math.sinh math.cosh math.tanh math.asin math.acos math.atan math.asinh math.acosh math.atanh
func.func @main(%x: f32) -> f32 {
  %r = math.sin %x : f32
  return %r : f32
}

// -----
// math.absf math.ceil math.floor math.round math.roundeven math.trunc
func.func @main(%x: f32) -> f32 {
  %r = math.absf %x : f32
  return %r : f32
}

// -----
// math.exp math.log math.sqrt math.rsqrt math.tanh math.absf
func.func @main(%x: vector<2xf32>) -> vector<2xf32> {
  %r = math.exp %x : vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// math.powf math.atan2 math.copysign
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = math.powf %x, %y : f32
  return %r : f32
}

// -----
// math.powf
func.func @main(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<2xf32> {
  %r = math.powf %x, %y : vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// math.fma
func.func @main(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = math.fma %x, %y, %z : f32
  return %r : f32
}

// -----
// math.powf
func.func @main(%x: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %r = math.powf %x, %two : f32
  return %r : f32
}

// -----
// math.isnan math.isinf math.isfinite math.isnormal
func.func @main(%x: f32) -> i1 {
  %r = math.isnan %x : f32
  return %r : i1
}

// -----
// math.absi math.ctlz math.cttz math.ctpop
func.func @main(%x: i8) -> i8 {
  %r = math.absi %x : i8
  return %r : i8
}

// -----
// math.ipowi
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = math.ipowi %x, %y : i8
  return %r : i8
}

// -----
// math.fpowi
func.func @main(%x: f32, %n: i32) -> f32 {
  %r = math.fpowi %x, %n : f32, i32
  return %r : f32
}

// -----
// math.clampf
func.func @main(%x: f32, %low: f32, %high: f32) -> f32 {
  %r = math.clampf %x to [%low, %high] : f32
  return %r : f32
}

// -----
// math.sincos
func.func @main(%x: f32) -> (f32, f32) {
  %r:2 = math.sincos %x : f32
  return %r#0, %r#1 : f32, f32
}
