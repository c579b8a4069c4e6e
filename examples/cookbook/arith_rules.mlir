// RUN: shapetools opt %s --split-input-file --load %S/arith_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @choice_is_known
//  CHECK-NEXT:   return %arg2, %arg1, %arg0
func.func @choice_is_known(%c: i1, %a: i32, %b: i32) -> (i32, i32, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %poison = ub.poison : i32
  %second = arith.select %false, %a, %b : i32
  %defined = arith.select %c, %poison, %a : i32
  %same = arith.select %c, %true, %false : i1
  return %second, %defined, %same : i32, i32, i1
}

// -----

// CHECK-LABEL: func @only_equality_makes_no_difference
//       CHECK:   %[[LEAST:.+]] = arith.select
//  CHECK-NEXT:   return %arg1, %[[LEAST]]
func.func @only_equality_makes_no_difference(%a: i32, %b: i32) -> (i32, i32) {
  %equal = arith.cmpi eq, %b, %a : i32
  %either = arith.select %equal, %a, %b : i32
  %less = arith.cmpi slt, %a, %b : i32
  %least = arith.select %less, %a, %b : i32
  return %either, %least : i32, i32
}

// -----

// CHECK-LABEL: func @select_each_element
//  CHECK-NEXT:   arith.constant dense<[1, 9, 3]>
//  CHECK-NEXT:   return
func.func @select_each_element() -> vector<3xi8> {
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %a = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  %b = arith.constant dense<9> : vector<3xi8>
  %mixed = arith.select %mask, %a, %b : vector<3xi1>, vector<3xi8>
  return %mixed : vector<3xi8>
}

// -----

// CHECK-LABEL: func @ties_round_to_even
//  CHECK-NEXT:   arith.constant dense<[-3.000000e+00, 2.560000e+02, 2.600000e+02]> : vector<3xbf16>
//  CHECK-NEXT:   return
func.func @ties_round_to_even() -> vector<3xbf16> {
  %integers = arith.constant dense<[-3, 257, 259]> : vector<3xi16>
  %floats = arith.sitofp %integers : vector<3xi16> to vector<3xbf16>
  return %floats : vector<3xbf16>
}

// -----

// CHECK-LABEL: func @unknown_integer_stays
//  CHECK-NEXT:   arith.sitofp
func.func @unknown_integer_stays(%x: i32) -> f32 {
  %float = arith.sitofp %x : i32 to f32
  return %float : f32
}
