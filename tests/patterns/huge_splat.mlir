// RUN: shapetools opt %s --shape-canonicalize --verify-rewrites | FileCheck %s

// CHECK-LABEL: func @a_huge_splat_is_not_listed
//       CHECK:   shape.num_elements
//       CHECK:   shape.broadcast
func.func @a_huge_splat_is_not_listed(%a: tensor<?xindex>) -> (index, tensor<?xindex>, index) {
  %zero = arith.constant 0 : index
  %huge = arith.constant dense<2> : tensor<1000000000xindex>
  %count = shape.num_elements %huge : tensor<1000000000xindex> -> index
  %both = shape.broadcast %huge, %a : tensor<1000000000xindex>, tensor<?xindex> -> tensor<?xindex>
  %first = shape.get_extent %huge, %zero : tensor<1000000000xindex>, index -> index
  return %count, %both, %first : index, tensor<?xindex>, index
}
