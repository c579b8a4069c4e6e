// RUN: shapetools opt %s --split-input-file --shape-lower | FileCheck %s --implicit-check-not=shape.

// CHECK-LABEL: func private @signature
//  CHECK-SAME:   (tensor<?xindex> {my.tag}, i1 {my.tag}, i1) -> (index, i1)
func.func private @signature(!shape.shape {my.tag}, !shape.witness) -> !shape.size

// -----

// CHECK-LABEL: module @library {
//  CHECK-NEXT:   func.func @same(%arg0: tensor<?xindex>, %arg1: i1) -> (tensor<?xindex>, i1)
//  CHECK-NEXT:     return %arg0, %arg1
module attributes {shape.lib = @library} {
  shape.function_library @library {
    func @same(%pair: !shape.value_shape) -> !shape.shape {
      %s = shape.shape_of %pair : !shape.value_shape -> !shape.shape
      return %s : !shape.shape
    }
  } mapping {
    arith.negf = @same
  }
}

// -----

// CHECK-LABEL: func @poison
//  CHECK-DAG:    ub.poison : index
//  CHECK-DAG:    ub.poison : i1
func.func @poison() -> !shape.size {
  %size = ub.poison : !shape.size
  return %size : !shape.size
}
