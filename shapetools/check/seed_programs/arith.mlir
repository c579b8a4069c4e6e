// arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.maxsi arith.minsi arith.maxui arith.minui arith.divsi arith.divui arith.remsi arith.remui arith.floordivsi arith.ceildivsi arith.ceildivui arith.shli arith.shrsi arith.shrui
func.func @main(%arg0: i8, %arg1: i8) -> i8 {
  %0 = arith.addi %arg0, %arg1 : i8
  return %0 : i8
}

// -----
// arith.select
func.func @main(%arg0: i1, %arg1: i8, %arg2: i8) -> i8 {
  %0 = arith.select %arg0, %arg1, %arg2 : i8
  return %0 : i8
}

// -----
// arith.cmpi
func.func @main(%arg0: i8, %arg1: i8) -> i1 {
  %0 = arith.cmpi eq, %arg0, %arg1 : i8
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: i8, %arg1: i8) -> i1 {
  %0 = arith.cmpi ne, %arg0, %arg1 : i8
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: i8, %arg1: i8) -> i1 {
  %0 = arith.cmpi slt, %arg0, %arg1 : i8
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: i8, %arg1: i8) -> i1 {
  %0 = arith.cmpi uge, %arg0, %arg1 : i8
  return %0 : i1
}

// -----
// arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.maxsi arith.minsi arith.maxui arith.minui arith.divsi arith.divui arith.remsi arith.remui arith.floordivsi arith.ceildivsi arith.ceildivui arith.shli arith.shrsi arith.shrui
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = arith.addi %arg0, %arg1 : index
  return %0 : index
}

// -----
// arith.select
func.func @main(%arg0: i1, %arg1: index, %arg2: index) -> index {
  %0 = arith.select %arg0, %arg1, %arg2 : index
  return %0 : index
}

// -----
// arith.cmpi
func.func @main(%arg0: index, %arg1: index) -> i1 {
  %0 = arith.cmpi eq, %arg0, %arg1 : index
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: index, %arg1: index) -> i1 {
  %0 = arith.cmpi ne, %arg0, %arg1 : index
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: index, %arg1: index) -> i1 {
  %0 = arith.cmpi slt, %arg0, %arg1 : index
  return %0 : i1
}

// -----
// arith.cmpi
func.func @main(%arg0: index, %arg1: index) -> i1 {
  %0 = arith.cmpi uge, %arg0, %arg1 : index
  return %0 : i1
}

// -----
// arith.mulsi_extended arith.mului_extended
func.func @main(%arg0: i8, %arg1: i8) -> (i8, i8) {
  %low, %high = arith.mulsi_extended %arg0, %arg1 : i8
  return %low, %high : i8, i8
}

// -----
// arith.addui_extended
func.func @main(%arg0: i8, %arg1: i8) -> (i8, i1) {
  %sum, %overflow = arith.addui_extended %arg0, %arg1 : i8, i1
  return %sum, %overflow : i8, i1
}

// -----
// arith.andi arith.ori arith.xori
func.func @main(%arg0: i1, %arg1: i1) -> i1 {
  %0 = arith.andi %arg0, %arg1 : i1
  return %0 : i1
}

// -----
// arith.extsi arith.extui
func.func @main(%arg0: i8) -> i32 {
  %0 = arith.extsi %arg0 : i8 to i32
  return %0 : i32
}

// -----
// arith.trunci
func.func @main(%arg0: i32) -> i8 {
  %0 = arith.trunci %arg0 : i32 to i8
  return %0 : i8
}

// -----
// arith.index_cast arith.index_castui
func.func @main(%arg0: i8) -> index {
  %0 = arith.index_cast %arg0 : i8 to index
  return %0 : index
}

// -----
// arith.index_cast arith.index_castui
func.func @main(%arg0: index) -> i8 {
  %0 = arith.index_cast %arg0 : index to i8
  return %0 : i8
}

// -----
// arith.index_cast arith.index_castui
func.func @main(%arg0: i64) -> index {
  %0 = arith.index_cast %arg0 : i64 to index
  return %0 : index
}

// -----
// arith.index_cast arith.index_castui
func.func @main(%arg0: index) -> i64 {
  %0 = arith.index_cast %arg0 : index to i64
  return %0 : i64
}

// -----
// arith.index_cast
func.func @main(%arg0: tensor<2xi64>) -> tensor<2xindex> {
  %0 = arith.index_cast %arg0 : tensor<2xi64> to tensor<2xindex>
  return %0 : tensor<2xindex>
}

// -----
// arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf arith.maxnumf arith.minnumf
func.func @main(%arg0: f32, %arg1: f32) -> f32 {
  %0 = arith.addf %arg0, %arg1 : f32
  return %0 : f32
}

// -----
// arith.addf
func.func @main(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = arith.addf %arg0, %arg1 : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----
// arith.negf
func.func @main(%arg0: f32) -> f32 {
  %0 = arith.negf %arg0 : f32
  return %0 : f32
}

// -----
// arith.cmpf
func.func @main(%arg0: f32, %arg1: f32) -> i1 {
  %0 = arith.cmpf olt, %arg0, %arg1 : f32
  return %0 : i1
}

// -----
// arith.extf
func.func @main(%arg0: f32) -> f64 {
  %0 = arith.extf %arg0 : f32 to f64
  return %0 : f64
}

// -----
// arith.truncf
func.func @main(%arg0: f64) -> f32 {
  %0 = arith.truncf %arg0 : f64 to f32
  return %0 : f32
}

// -----
// arith.sitofp arith.uitofp arith.bitcast
func.func @main(%arg0: i32) -> f32 {
  %0 = arith.sitofp %arg0 : i32 to f32
  return %0 : f32
}

// -----
// arith.fptosi arith.fptoui arith.bitcast
func.func @main(%arg0: f32) -> i32 {
  %0 = arith.fptosi %arg0 : f32 to i32
  return %0 : i32
}
