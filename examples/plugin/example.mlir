// Once the package is installed, neither PYTHONPATH nor --load is needed.
// RUN: env PYTHONPATH=%S shapetools opt %s --load dsp --dsp-simplify --dsp-lower | FileCheck %s

// CHECK-LABEL: func @magnitude
//  CHECK-SAME:   (%[[X:.+]]: i32, %[[LOW:.+]]: i32, %[[HIGH:.+]]: i32)
//       CHECK:   %[[MINUS:.+]] = arith.subi %{{.+}}, %[[X]]
//  CHECK-NEXT:   %[[ABS:.+]] = arith.maxsi %[[X]], %[[MINUS]]
//  CHECK-NEXT:   %[[RAISED:.+]] = arith.maxsi %[[ABS]], %[[LOW]]
//  CHECK-NEXT:   %[[CLAMPED:.+]] = arith.minsi %[[RAISED]], %[[HIGH]]
//  CHECK-NEXT:   return %[[CLAMPED]]
func.func @magnitude(%x: i32, %low: i32, %high: i32) -> i32 {
  %once = "dsp.abs"(%x) : (i32) -> i32
  %twice = "dsp.abs"(%once) : (i32) -> i32
  %clamped = "dsp.clamp"(%twice, %low, %high) : (i32, i32, i32) -> i32
  return %clamped : i32
}

// CHECK-LABEL: func @equal_bounds
//  CHECK-NEXT:   return %arg1
func.func @equal_bounds(%x: i32, %bound: i32) -> i32 {
  %clamped = "dsp.clamp"(%x, %bound, %bound) : (i32, i32, i32) -> i32
  return %clamped : i32
}
