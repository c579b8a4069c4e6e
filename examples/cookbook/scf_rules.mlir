// RUN: shapetools opt %s --split-input-file --load %S/scf_rules.py --apply-patterns=fold=false --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @rectangular_nest
//       CHECK:   scf.parallel (%[[I:.+]], %[[J:.+]]) =
//  CHECK-NEXT:     memref.store %arg1, %arg0[%[[I]], %[[J]]]
func.func @rectangular_nest(%m: memref<3x4xf32>, %x: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = arith.constant 3 : index
  %columns = arith.constant 2 : index
  scf.parallel (%i) = (%zero) to (%rows) step (%one) {
    scf.parallel (%j) = (%zero) to (%columns) step (%one) {
      memref.store %x, %m[%i, %j] : memref<3x4xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: func @triangular_nest_stays
// CHECK-COUNT-2: scf.parallel
func.func @triangular_nest_stays(%m: memref<3x3xf32>, %x: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = arith.constant 3 : index
  scf.parallel (%i) = (%zero) to (%rows) step (%one) {
    scf.parallel (%j) = (%zero) to (%i) step (%one) {
      memref.store %x, %m[%i, %j] : memref<3x3xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: func @only_the_last_result_needs_the_branch
//       CHECK:   %[[NOT:.+]] = arith.xori %arg0, %true
//       CHECK:   %[[IF:.+]]:4 = scf.if
//       CHECK:   return %arg1, %arg0, %[[NOT]], %[[IF]]#3
func.func @only_the_last_result_needs_the_branch(%c: i1, %a: i32, %b: i32) -> (i32, i1, i1, i32) {
  %true = arith.constant true
  %false = arith.constant false
  %r:4 = scf.if %c -> (i32, i1, i1, i32) {
    scf.yield %a, %true, %false, %a : i32, i1, i1, i32
  } else {
    scf.yield %a, %false, %true, %b : i32, i1, i1, i32
  }
  return %r#0, %r#1, %r#2, %r#3 : i32, i1, i1, i32
}
