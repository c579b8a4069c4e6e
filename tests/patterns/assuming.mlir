// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s
// RUN: shapetools opt %s --shape-canonicalize=top-down=false | FileCheck %s

// CHECK-LABEL: func @passing_witness
//  CHECK-NEXT:   %[[NEGATED:.+]] = arith.negf
//  CHECK-NEXT:   return %[[NEGATED]]
func.func @passing_witness(%x: f32) -> f32 {
  %w = shape.const_witness true
  %r = shape.assuming %w -> f32 {
    %negated = arith.negf %x : f32
    shape.assuming_yield %negated : f32
  }
  return %r : f32
}

// CHECK-LABEL: func @an_unused_region_still_fails_and_only_where_it_runs
//       CHECK:   scf.if %arg0 {
//  CHECK-NEXT:     shape.cstr_require %false
func.func @an_unused_region_still_fails_and_only_where_it_runs(%c: i1, %other: !shape.witness) {
  %w = shape.const_witness false
  %both = shape.assuming_all %other, %w
  scf.if %c {
    shape.assuming %both {
    }
  }
  return
}

// CHECK-LABEL: func @the_weaker_check_goes
//  CHECK-NEXT:   %[[STRONGER:.+]] = shape.cstr_broadcastable %arg0, %arg1, %arg2
//  CHECK-NEXT:   return %[[STRONGER]]
func.func @the_weaker_check_goes(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape) -> !shape.witness {
  %weaker = shape.cstr_broadcastable %a, %b : !shape.shape, !shape.shape
  %stronger = shape.cstr_broadcastable %a, %b, %c : !shape.shape, !shape.shape, !shape.shape
  %both = shape.assuming_all %weaker, %stronger
  return %both : !shape.witness
}

func.func private @use(!shape.witness)

// CHECK-LABEL: func @the_weaker_check_stays_if_the_stronger_may_not_run
//  CHECK-NEXT:   shape.cstr_broadcastable %arg0, %arg1 :
//  CHECK-NEXT:   scf.if
func.func @the_weaker_check_stays_if_the_stronger_may_not_run(%a: !shape.shape, %b: !shape.shape, %c: !shape.shape, %taken: i1) {
  %weaker = shape.cstr_broadcastable %a, %b : !shape.shape, !shape.shape
  scf.if %taken {
    %stronger = shape.cstr_broadcastable %a, %b, %c : !shape.shape, !shape.shape, !shape.shape
    %both = shape.assuming_all %weaker, %stronger
    func.call @use(%both) : (!shape.witness) -> ()
  }
  return
}
