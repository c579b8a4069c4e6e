// RUN: shapetools opt %s --split-input-file --print-shapes | FileCheck %s
// What it prints is still IR.
// RUN: shapetools opt %s --split-input-file --print-shapes -o %t && shapetools opt %t --split-input-file

//      CHECK: // @broadcasts requires that %arg0.1 and %arg1.0 are equal, or one is 1
// CHECK-NEXT: func.func @broadcasts
//      CHECK:   shape.cstr_broadcastable {{.*}}  // can fail: nothing before it shows that %arg0.1 and %arg1.0 are equal, or one is 1
//      CHECK:   shape.cstr_broadcastable {{.*}}  // holds, given the checks before it
//      CHECK:   shape.cstr_broadcastable {{.*}}  // always holds
//      CHECK:   shape.broadcast {{.*}}  // = [%arg0.0, broadcast(%arg0.1, %arg1.0)]
func.func @broadcasts(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<2xindex> {
  %a = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %0 = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex>
  %1 = shape.cstr_broadcastable %b, %a : tensor<1xindex>, tensor<2xindex>
  %2 = shape.cstr_broadcastable %a, %a : tensor<2xindex>, tensor<2xindex>
  %r = shape.broadcast %a, %b : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  return %r : tensor<2xindex>
}

// -----

//      CHECK: // @flatten checks nothing that can fail
//      CHECK:   tensor.collapse_shape {{.*}}  // shape [4 * %arg0.0 * %arg0.1]
func.func @flatten(%x: tensor<?x?x4xf32>) -> tensor<?xf32> {
  %r = tensor.collapse_shape %x [[0, 1, 2]] : tensor<?x?x4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

//      CHECK: // @sometimes requires that %arg1 >= 1, where that is reached
func.func @sometimes(%flag: i1, %n: index) {
  scf.if %flag {
    %c0 = arith.constant 0 : index
    %positive = arith.cmpi sgt, %n, %c0 : index
    cf.assert %positive, "none"
  }
  return
}
