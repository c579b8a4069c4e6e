// llvm.add llvm.sub llvm.mul llvm.and llvm.or llvm.xor
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = llvm.add %x, %y : i8
  return %r : i8
}

// -----
// llvm.sdiv llvm.udiv llvm.srem llvm.urem llvm.shl llvm.ashr llvm.lshr
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = llvm.sdiv %x, %y : i8
  return %r : i8
}

// -----
// llvm.add llvm.sub llvm.mul llvm.shl
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = llvm.add %x, %y overflow<nsw> : i8
  return %r : i8
}

// -----
// llvm.fadd llvm.fsub llvm.fmul llvm.fdiv llvm.frem
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = llvm.fadd %x, %y : f32
  return %r : f32
}

// -----
// llvm.fneg
func.func @main(%x: f32) -> f32 {
  %r = llvm.fneg %x : f32
  return %r : f32
}

// -----
// llvm.freeze
func.func @main(%x: i8) -> i8 {
  %r = llvm.freeze %x : i8
  return %r : i8
}

// -----
// llvm.icmp
func.func @main(%x: i8, %y: i8) -> i1 {
  %r = llvm.icmp "eq" %x, %y : i8
  return %r : i1
}

// -----
// llvm.icmp
func.func @main(%x: i8, %y: i8) -> i1 {
  %r = llvm.icmp "slt" %x, %y : i8
  return %r : i1
}

// -----
// llvm.icmp
func.func @main(%x: i8, %y: i8) -> i1 {
  %r = llvm.icmp "uge" %x, %y : i8
  return %r : i1
}

// -----
// llvm.fcmp
func.func @main(%x: f32, %y: f32) -> i1 {
  %r = llvm.fcmp "olt" %x, %y : f32
  return %r : i1
}

// -----
// llvm.select
func.func @main(%c: i1, %x: i8, %y: i8) -> i8 {
  %r = llvm.select %c, %x, %y : i1, i8
  return %r : i8
}

// -----
// llvm.sext llvm.zext
func.func @main(%x: i8) -> i32 {
  %r = llvm.sext %x : i8 to i32
  return %r : i32
}

// -----
// llvm.trunc
func.func @main(%x: i32) -> i8 {
  %r = llvm.trunc %x : i32 to i8
  return %r : i8
}

// -----
// llvm.fpext
func.func @main(%x: f32) -> f64 {
  %r = llvm.fpext %x : f32 to f64
  return %r : f64
}

// -----
// llvm.fptrunc
func.func @main(%x: f64) -> f32 {
  %r = llvm.fptrunc %x : f64 to f32
  return %r : f32
}

// -----
// llvm.sitofp llvm.uitofp llvm.bitcast
func.func @main(%x: i32) -> f32 {
  %r = llvm.sitofp %x : i32 to f32
  return %r : f32
}

// -----
// llvm.fptosi llvm.fptoui llvm.bitcast
func.func @main(%x: f32) -> i32 {
  %r = llvm.fptosi %x : f32 to i32
  return %r : i32
}

// -----
// llvm.mlir.constant
func.func @main(%x: i8) -> i8 {
  %c = llvm.mlir.constant(2 : i8) : i8
  %r = llvm.mul %x, %c : i8
  return %r : i8
}

// -----
// llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison
func.func @main(%c: i1, %x: i8) -> i8 {
  %y = llvm.mlir.zero : i8
  %r = llvm.select %c, %x, %y : i1, i8
  return %r : i8
}

// -----
// llvm.intr.smax llvm.intr.smin llvm.intr.umax llvm.intr.umin llvm.intr.sadd.sat llvm.intr.ssub.sat llvm.intr.uadd.sat llvm.intr.usub.sat llvm.intr.sshl.sat llvm.intr.ushl.sat
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = llvm.intr.smax(%x, %y) : (i8, i8) -> i8
  return %r : i8
}

// -----
// llvm.intr.scmp llvm.intr.ucmp
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = llvm.intr.scmp(%x, %y) : (i8, i8) -> i8
  return %r : i8
}

// -----
// llvm.intr.ctpop llvm.intr.bitreverse llvm.intr.bswap
func.func @main(%x: i16) -> i16 {
  %r = llvm.intr.ctpop(%x) : (i16) -> i16
  return %r : i16
}

// -----
// llvm.intr.fshl llvm.intr.fshr
func.func @main(%x: i8, %y: i8, %z: i8) -> i8 {
  %r = llvm.intr.fshl(%x, %y, %z) : (i8, i8, i8) -> i8
  return %r : i8
}

// -----
// llvm.intr.abs
func.func @main(%x: i8) -> i8 {
  %r = "llvm.intr.abs"(%x) <{is_int_min_poison = false}> : (i8) -> i8
  return %r : i8
}

// -----
// llvm.intr.ctlz llvm.intr.cttz
func.func @main(%x: i8) -> i8 {
  %r = "llvm.intr.ctlz"(%x) <{is_zero_poison = false}> : (i8) -> i8
  return %r : i8
}

// -----
// llvm.intr.sadd.with.overflow llvm.intr.uadd.with.overflow llvm.intr.ssub.with.overflow llvm.intr.usub.with.overflow llvm.intr.smul.with.overflow llvm.intr.umul.with.overflow
func.func @main(%x: i8, %y: i8) -> (i8, i1) {
  %both = "llvm.intr.sadd.with.overflow"(%x, %y) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %low = llvm.extractvalue %both[0] : !llvm.struct<(i8, i1)>
  %overflows = llvm.extractvalue %both[1] : !llvm.struct<(i8, i1)>
  return %low, %overflows : i8, i1
}

// -----
// llvm.intr.fabs llvm.intr.sqrt llvm.intr.ceil llvm.intr.floor llvm.intr.trunc llvm.intr.round llvm.intr.roundeven llvm.intr.rint llvm.intr.nearbyint
func.func @main(%x: f32) -> f32 {
  %r = llvm.intr.fabs(%x) : (f32) -> f32
  return %r : f32
}

// -----
// llvm.intr.exp llvm.intr.exp2 llvm.intr.exp10 llvm.intr.log llvm.intr.log2 llvm.intr.log10
func.func @main(%x: f32) -> f32 {
  %r = llvm.intr.exp(%x) : (f32) -> f32
  return %r : f32
}

// -----
// llvm.intr.sin llvm.intr.cos llvm.intr.tan llvm.intr.asin llvm.intr.acos llvm.intr.atan llvm.intr.sinh llvm.intr.cosh llvm.intr.tanh
func.func @main(%x: f32) -> f32 {
  %r = llvm.intr.sin(%x) : (f32) -> f32
  return %r : f32
}

// -----
// llvm.intr.maxnum llvm.intr.minnum llvm.intr.maximum llvm.intr.minimum llvm.intr.copysign llvm.intr.pow llvm.intr.atan2
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = llvm.intr.maxnum(%x, %y) : (f32, f32) -> f32
  return %r : f32
}

// -----
// llvm.intr.fma llvm.intr.fmuladd
func.func @main(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = llvm.intr.fma(%x, %y, %z) : (f32, f32, f32) -> f32
  return %r : f32
}

// -----
// llvm.intr.lround llvm.intr.lrint
func.func @main(%x: f32) -> i32 {
  %r = llvm.intr.lround(%x) : (f32) -> i32
  return %r : i32
}

// -----
// llvm.intr.powi
func.func @main(%x: f32, %n: i32) -> f32 {
  %r = llvm.intr.powi(%x, %n) : (f32, i32) -> f32
  return %r : f32
}

// -----
// llvm.extractelement
func.func @main(%v: vector<4xf32>, %i: i32) -> f32 {
  %r = llvm.extractelement %v[%i : i32] : vector<4xf32>
  return %r : f32
}

// -----
// llvm.insertelement
func.func @main(%x: f32, %v: vector<4xf32>, %i: i32) -> vector<4xf32> {
  %r = llvm.insertelement %x, %v[%i : i32] : vector<4xf32>
  return %r : vector<4xf32>
}

// -----
// llvm.shufflevector
func.func @main(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<3xf32> {
  %r = llvm.shufflevector %x, %y [3, 0, 1] : vector<2xf32>
  return %r : vector<3xf32>
}

// -----
// llvm.extractvalue
func.func @main(%x: i8, %y: i8) -> i8 {
  %none = llvm.mlir.poison : !llvm.struct<(i8, i8)>
  %one = llvm.insertvalue %x, %none[0] : !llvm.struct<(i8, i8)>
  %both = llvm.insertvalue %y, %one[1] : !llvm.struct<(i8, i8)>
  %r = llvm.extractvalue %both[0] : !llvm.struct<(i8, i8)>
  return %r : i8
}

// -----
// llvm.insertvalue
func.func @main(%x: i8, %y: i8) -> i8 {
  %none = llvm.mlir.poison : !llvm.struct<(i8, i8)>
  %one = llvm.insertvalue %x, %none[0] : !llvm.struct<(i8, i8)>
  %both = llvm.insertvalue %y, %one[1] : !llvm.struct<(i8, i8)>
  %r = llvm.extractvalue %both[0] : !llvm.struct<(i8, i8)>
  return %r : i8
}

// -----
// llvm.intr.vector.reduce.add llvm.intr.vector.reduce.mul llvm.intr.vector.reduce.and llvm.intr.vector.reduce.or llvm.intr.vector.reduce.xor llvm.intr.vector.reduce.smax llvm.intr.vector.reduce.smin llvm.intr.vector.reduce.umax llvm.intr.vector.reduce.umin
func.func @main(%v: vector<4xi32>) -> i32 {
  %r = "llvm.intr.vector.reduce.add"(%v) : (vector<4xi32>) -> i32
  return %r : i32
}
