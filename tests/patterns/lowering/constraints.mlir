// RUN: shapetools opt %s --shape-lower | FileCheck %s
// RUN: shapetools opt %s --shape-lower=drop-constraints | FileCheck %s --check-prefix=DROP --implicit-check-not=cf.assert

func.func private @effect()

// CHECK-LABEL: func @checks_keep_their_order
//       CHECK:   cf.assert %arg0, "first \22quoted\22"
//  CHECK-NEXT:   call @effect
//       CHECK:   cf.assert %{{.+}}, "required broadcastable shapes"
//       CHECK:   cf.assert %{{.+}}, "required equal shapes"
//  CHECK-NEXT:   call @effect
//  DROP-LABEL: func @checks_keep_their_order
//   DROP-NEXT:   call @effect
//   DROP-NEXT:   call @effect
func.func @checks_keep_their_order(%holds: i1, %s: tensor<?xindex>, %t: !shape.shape) {
  %first = shape.cstr_require %holds, "first \"quoted\""
  shape.assuming %first {
    func.call @effect() : () -> ()
    %second = shape.cstr_broadcastable %s, %t : tensor<?xindex>, !shape.shape
    %third = shape.cstr_eq %s, %t : tensor<?xindex>, !shape.shape
    %both = shape.assuming_all %second, %third
    shape.assuming %both {
      func.call @effect() : () -> ()
    }
  }
  return
}

// CHECK-LABEL: func @a_check_that_must_pass_is_not_made
//  CHECK-NEXT:   return
func.func @a_check_that_must_pass_is_not_made(%column: tensor<?x1xf32>, %row: tensor<?xf32>) {
  %s = shape.shape_of %column : tensor<?x1xf32> -> !shape.shape
  %t = shape.shape_of %row : tensor<?xf32> -> tensor<1xindex>
  %unused = shape.cstr_broadcastable %s, %t : !shape.shape, tensor<1xindex>
  return
}

// CHECK-LABEL: func @a_witness_from_elsewhere_is_checked(%arg0: i1)
//  CHECK-NEXT:   cf.assert %arg0, "the witness is false"
func.func @a_witness_from_elsewhere_is_checked(%w: !shape.witness) {
  shape.assuming %w { }
  return
}
