// RUN: shapetools opt %s --split-input-file --shape-lower | FileCheck %s --implicit-check-not=shape.

// CHECK-LABEL: func private @signature
//  CHECK-SAME:   (tensor<?xindex> {my.tag}, i1 {my.tag}, i1) -> (index, i1)
func.func private @signature(!shape.shape {my.tag}, !shape.witness) -> !shape.size

// -----

// CHECK-LABEL: module @library {
//  CHECK-NEXT:   func.func @same(%arg0: tensor<?xindex>, %arg1: i1) -> (tensor<?xindex>, i1)
//  CHECK-NEXT:     return %arg0, %arg1
//       CHECK: func.func @negate
module attributes {shape.lib = @library} {
  shape.function_library @library {
    func @same(%pair: !shape.value_shape) -> !shape.shape {
      %s = shape.shape_of %pair : !shape.value_shape -> !shape.shape
      return %s : !shape.shape
    }
  } mapping {
    arith.negf = @same
  }
  func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
    %y = arith.negf %x : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

// -----

// CHECK-LABEL: func @indirect
//  CHECK-SAME:   (%[[SIZE:.*]]: index, %[[IS_ERROR:.*]]: i1)
//       CHECK:   %[[CALLEE:.*]] = constant @twice : (index, i1) -> (index, i1)
//  CHECK-NEXT:   %[[RESULT:.*]]:2 = call_indirect %[[CALLEE]](%[[SIZE]], %[[IS_ERROR]])
//  CHECK-NEXT:   return %[[RESULT]]#0, %[[RESULT]]#1
func.func @indirect(%size: !shape.size) -> !shape.size {
  %callee = func.constant @twice : (!shape.size) -> !shape.size
  %result = func.call_indirect %callee(%size) : (!shape.size) -> !shape.size
  return %result : !shape.size
}

func.func private @twice(%size: !shape.size) -> !shape.size {
  %sum = shape.add %size, %size : !shape.size, !shape.size -> !shape.size
  return %sum : !shape.size
}

// -----

// CHECK-LABEL: func @value_of_a_pair
//  CHECK-SAME:   (%[[X:.*]]: tensor<?xf32>,
//       CHECK:   return %[[X]] : tensor<?xf32>
func.func @value_of_a_pair(%x: tensor<?xf32>, %extents: tensor<?xindex>) -> tensor<?xf32> {
  %pair = shape.with_shape %x, %extents : tensor<?xf32>, tensor<?xindex>
  %value = shape.value_of %pair : tensor<?xf32>
  return %value : tensor<?xf32>
}

// -----

// CHECK-LABEL: func @poison
//  CHECK-DAG:    ub.poison : index
//  CHECK-DAG:    ub.poison : i1
func.func @poison() -> !shape.size {
  %size = ub.poison : !shape.size
  return %size : !shape.size
}

// -----

// Only an unreachable block may use a value before it is defined, and not from within a loop.
// CHECK-LABEL: func @disordered(%arg0: index, %arg1: i1) -> (index, i1) {
//  CHECK-NEXT:   return %arg0, %arg1
//  CHECK-NEXT: }
func.func @disordered(%n: !shape.size) -> !shape.size {
  return %n : !shape.size
^dead:
  %both = shape.broadcast %late, %late : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %late = tensor.cast %both : tensor<?xindex> to tensor<?xindex>
  %rank = shape.rank %late : tensor<?xindex> -> !shape.size
  return %rank : !shape.size
}
