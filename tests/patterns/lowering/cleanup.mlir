// RUN: shapetools opt %s --shape-lower | FileCheck %s

// CHECK-LABEL: func @a_loop_carries_no_flag_that_it_never_sets
//       CHECK:   scf.for {{.+}} iter_args(%{{[a-z0-9]+}} = %c1) -> (index)
//       CHECK:   return %{{.+}}, %false
func.func @a_loop_carries_no_flag_that_it_never_sets(%s: tensor<?xindex>) -> !shape.size {
  %one = shape.const_size 1
  %count = shape.reduce(%s, %one) : tensor<?xindex> -> !shape.size {
  ^bb0(%position: index, %extent: index, %so_far: !shape.size):
    %next = shape.mul %so_far, %extent : !shape.size, index -> !shape.size
    shape.yield %next : !shape.size
  }
  return %count : !shape.size
}

// CHECK-LABEL: func @a_cast_of_itself_in_dead_code
func.func @a_cast_of_itself_in_dead_code(%n: index) -> index {
  return %n : index
^dead:
  %s = tensor.cast %t : tensor<?xindex> to tensor<?xindex>
  %t = tensor.cast %s : tensor<?xindex> to tensor<?xindex>
  %rank = shape.rank %s : tensor<?xindex> -> index
  return %rank : index
}

// CHECK-LABEL: func private @text_is_no_type(tensor<2xf32, "!shape.size">)
func.func private @text_is_no_type(tensor<2xf32, "!shape.size">)
