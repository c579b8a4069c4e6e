// Once the package is installed, neither PYTHONPATH nor --load is needed.
// RUN: env PYTHONPATH=%S shapetools opt %s --load dsp --cse --dsp-simplify --dsp-lower | FileCheck %s
// RUN: env PYTHONPATH=%S shapetools opt %s --load dsp --print-shapes | FileCheck %s --check-prefix=SHAPES

// CSE merges the two maxima, since the op commutes.
// CHECK-LABEL: func @magnitude
//  CHECK-SAME:   (%[[X:.+]]: i32, %[[FLOOR:.+]]: i32)
//  CHECK-NEXT:   %[[ABS:.+]] = math.absi %[[X]]
//  CHECK-NEXT:   %[[RAISED:.+]] = arith.maxsi %[[ABS]], %[[FLOOR]]
//  CHECK-NEXT:   return %[[RAISED]]
func.func @magnitude(%x: i32, %floor: i32) -> i32 {
  %once = "dsp.abs"(%x) : (i32) -> i32
  %twice = "dsp.abs"(%once) : (i32) -> i32
  %unused = "dsp.abs"(%floor) : (i32) -> i32
  %raised = "dsp.max"(%twice, %floor) : (i32, i32) -> i32
  %again = "dsp.max"(%floor, %twice) : (i32, i32) -> i32
  %both = "dsp.max"(%raised, %again) : (i32, i32) -> i32
  return %both : i32
}

// CHECK-LABEL: func @equal_bounds
//  CHECK-NEXT:   return %arg1
func.func @equal_bounds(%x: i32, %bound: i32) -> i32 {
  %clamped = "dsp.clamp"(%x, %bound, %bound) : (i32, i32, i32) -> i32
  return %clamped : i32
}

// CHECK-LABEL: func @constants
//  CHECK-NEXT:   %[[THREE:.+]] = arith.constant 3 : i8
//  CHECK-NEXT:   return %[[THREE]]
func.func @constants() -> i8 {
  %two = "dsp.constant"() {value = 2 : i8} : () -> i8
  %three = "dsp.constant"() {value = 3 : i8} : () -> i8
  %greater = "dsp.max"(%two, %three) : (i8, i8) -> i8
  return %greater : i8
}

// CHECK-LABEL: func @decimated
//       CHECK:   tensor.extract_slice %{{.+}}[0] [%{{.+}}] [6]
//      SHAPES: "dsp.abs"(%arg0) {{.*}} // shape [%arg0.0]
// SHAPES-NEXT: "dsp.decimate"{{.*}} // shape [(%arg0.0 - 1) // 2 + 1]
func.func @decimated(%x: tensor<?xi32>) -> tensor<?xi32> {
  %abs = "dsp.abs"(%x) : (tensor<?xi32>) -> tensor<?xi32>
  %half = "dsp.decimate"(%abs) {factor = 2} : (tensor<?xi32>) -> tensor<?xi32>
  %sixth = "dsp.decimate"(%half) {factor = 3} : (tensor<?xi32>) -> tensor<?xi32>
  return %sixth : tensor<?xi32>
}
