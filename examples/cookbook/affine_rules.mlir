// RUN: shapetools opt %s --split-input-file --load %S/affine_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

//       CHECK: #[[FLAT:.+]] = affine_map<(d0, d1, d2)[s0] -> (d1 * 2, d2 + s0, 7)>
//       CHECK: func @min_of_min
//       CHECK:   affine.min #[[FLAT]](%{{.+}}, %arg2, %arg0)[%arg1]
func.func @min_of_min(%a: index, %b: index, %c: index) -> index {
  %inner = affine.min affine_map<(i)[n] -> (i + n, 7)>(%a)[%b]
  %outer = affine.min affine_map<(i, j) -> (i, j * 2)>(%inner, %c)
  return %outer : index
}

// -----

//       CHECK: #[[FLAT:.+]] = affine_map<(d0)[s0] -> (3, d0, -d0)>
//       CHECK: func @max_of_max_through_a_symbol
//       CHECK:   affine.max #[[FLAT]](%arg0)
func.func @max_of_max_through_a_symbol(%a: index) -> index {
  %inner = affine.max affine_map<(i) -> (i, -i)>(%a)
  %outer = affine.max affine_map<()[n] -> (n, 3)>()[%inner]
  return %outer : index
}

// -----

// CHECK-LABEL: func @min_of_max_stays
//  CHECK-NEXT:   %[[INNER:.+]] = affine.max
//  CHECK-NEXT:   affine.min #{{.+}}(%[[INNER]])
func.func @min_of_max_stays(%a: index) -> index {
  %inner = affine.max affine_map<(i) -> (i, 0)>(%a)
  %outer = affine.min affine_map<(i) -> (i, 9)>(%inner)
  return %outer : index
}

// -----

// CHECK-LABEL: func @unit_size_gives_zero
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0 : index
//  CHECK-NEXT:   %[[AT:.+]]:3 = affine.delinearize_index %arg0 into (%arg1, 4)
//  CHECK-NEXT:   return %[[AT]]#0, %[[AT]]#1, %[[ZERO]], %[[AT]]#2
func.func @unit_size_gives_zero(%i: index, %n: index) -> (index, index, index, index) {
  %at:4 = affine.delinearize_index %i into (%n, 1, 4) : index, index, index, index
  return %at#0, %at#1, %at#2, %at#3 : index, index, index, index
}

// -----

// CHECK-LABEL: func @only_unit_sizes
//  CHECK-NEXT:   %[[ZERO:.+]] = arith.constant 0 : index
//  CHECK-NEXT:   return %[[ZERO]], %[[ZERO]]
func.func @only_unit_sizes(%i: index) -> (index, index) {
  %at:2 = affine.delinearize_index %i into (1, 1) : index, index
  return %at#0, %at#1 : index, index
}
