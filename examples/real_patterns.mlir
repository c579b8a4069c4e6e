// RUN: shapetools opt %s --split-input-file --load %S/real_patterns.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s
// RUN: shapetools opt %s --split-input-file --load %S/real_patterns.py --apply-patterns=fold=false | FileCheck %s

// CHECK-LABEL: func @inline_assuming
//  CHECK-NEXT:   %[[NEGATED:.+]] = arith.negf %arg0
//  CHECK-NEXT:   return %[[NEGATED]]
func.func @inline_assuming(%x: f32) -> f32 {
  %passing = shape.const_witness true
  %result = shape.assuming %passing -> f32 {
    %negated = arith.negf %x : f32
    shape.assuming_yield %negated : f32
  }
  return %result : f32
}

// -----

// CHECK-LABEL: func @merge_assumings
//  CHECK-NEXT:   %[[BOTH:.+]] = shape.assuming_all %arg0, %arg1
//  CHECK-NEXT:   %[[MERGED:.+]]:2 = shape.assuming %[[BOTH]]
//  CHECK-NEXT:     %[[NEGATED:.+]] = arith.negf %arg2
//  CHECK-NEXT:     %[[SUM:.+]] = arith.addf %[[NEGATED]], %arg2
//  CHECK-NEXT:     shape.assuming_yield %[[NEGATED]], %[[SUM]]
//  CHECK-NEXT:   }
//  CHECK-NEXT:   return %[[MERGED]]#0, %[[MERGED]]#1
func.func @merge_assumings(%v: !shape.witness, %w: !shape.witness, %x: f32) -> (f32, f32) {
  %first = shape.assuming %v -> f32 {
    %negated = arith.negf %x : f32
    shape.assuming_yield %negated : f32
  }
  %second = shape.assuming %w -> f32 {
    %sum = arith.addf %first, %x : f32
    shape.assuming_yield %sum : f32
  }
  return %first, %second : f32, f32
}

// -----

// CHECK-LABEL: func @edit_operands_in_place
//  CHECK-NEXT:   arith.cmpi slt, %arg1, %arg0 {kept}
//  CHECK-NEXT:   arith.cmpi sge, %arg0, %arg1
func.func @edit_operands_in_place(%a: i32, %b: i32) -> (i1, i1) {
  %greater = arith.cmpi sgt, %a, %b {kept} : i32
  %at_least = arith.cmpi sge, %a, %b : i32
  return %greater, %at_least : i1, i1
}

// -----

// CHECK-LABEL: func @cast_into_destination_style_ops
//  CHECK-NEXT:   %[[FILLED:.+]] = linalg.fill {{.*}} outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
//  CHECK-NEXT:   %[[INSERTED:.+]] = tensor.insert %arg1 into %[[FILLED]][%arg2] : tensor<4xf32>
//  CHECK-NEXT:   %[[CAST:.+]] = tensor.cast %[[INSERTED]] : tensor<4xf32> to tensor<?xf32>
//  CHECK-NEXT:   return %[[CAST]]
func.func @cast_into_destination_style_ops(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<?xf32> {
  %dynamic = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%dynamic : tensor<?xf32>) -> tensor<?xf32>
  %inserted = tensor.insert %x into %filled[%i] : tensor<?xf32>
  return %inserted : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @flatten_region
//  CHECK-NEXT:   cf.br ^[[ENTRY:.+]]
//  CHECK-NEXT: ^[[ENTRY]]:
//  CHECK-NEXT:   cf.cond_br %arg0, ^[[LEFT:.+]], ^[[RIGHT:.+]]
//  CHECK-NEXT: ^[[LEFT]]:
//  CHECK-NEXT:   cf.br ^[[JOIN:.+]](%arg1 : i32)
//  CHECK-NEXT: ^[[RIGHT]]:
//  CHECK-NEXT:   cf.br ^[[JOIN]](%arg2 : i32)
//  CHECK-NEXT: ^[[JOIN]](%[[CHOSEN:.+]]: i32):
//  CHECK-NEXT:   return %[[CHOSEN]]
func.func @flatten_region(%c: i1, %a: i32, %b: i32) -> i32 {
  %chosen = scf.execute_region -> i32 {
    cf.cond_br %c, ^left, ^right
  ^left:
    scf.yield %a : i32
  ^right:
    scf.yield %b : i32
  }
  return %chosen : i32
}

// -----

//       CHECK: func.func private @tanhf(f32) -> f32
//  CHECK-NEXT: func @declared_once
//  CHECK-NEXT:   call @tanhf(
//  CHECK-NEXT:   call @tanhf(
func.func @declared_once(%x: f32) -> f32 {
  %once = math.tanh %x : f32
  %twice = math.tanh %once : f32
  return %twice : f32
}

// -----

//       CHECK: func.func private @tanhf_0(f32) -> f32
//  CHECK-NEXT: func @tanhf(
//  CHECK-NEXT:   call @tanhf_0(
func.func @tanhf(%x: f32, %unused: i1) -> f32 {
  %result = math.tanh %x : f32
  return %result : f32
}
