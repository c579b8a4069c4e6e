// RUN: shapetools opt %s --split-input-file --load %S/math_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @powers_wrap_and_round_towards_zero
//  CHECK-NEXT:   arith.constant dense<[-8, -13, 1, 0, -1, 1]>
//  CHECK-NEXT:   return
func.func @powers_wrap_and_round_towards_zero() -> vector<6xi8> {
  %base = arith.constant dense<[-2, 3, 0, 5, -1, -1]> : vector<6xi8>
  %exponent = arith.constant dense<[3, 5, 0, -1, -3, -128]> : vector<6xi8>
  %power = math.ipowi %base, %exponent : vector<6xi8>
  return %power : vector<6xi8>
}

// -----

// CHECK-LABEL: func @wider_than_a_word
//  CHECK-NEXT:   arith.constant 1267650600228229401496703205376 : i128
func.func @wider_than_a_word() -> i128 {
  %base = arith.constant 2 : i128
  %exponent = arith.constant 100 : i128
  %power = math.ipowi %base, %exponent : i128
  return %power : i128
}

// -----

// CHECK-LABEL: func @division_by_zero_stays
//       CHECK:   math.ipowi
func.func @division_by_zero_stays() -> i32 {
  %base = arith.constant 0 : i32
  %exponent = arith.constant -2 : i32
  %power = math.ipowi %base, %exponent : i32
  return %power : i32
}
