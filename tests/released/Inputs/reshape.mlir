// RUN: shapetools opt %s --load %S/reshape.py --apply-patterns | FileCheck %s

// CHECK-LABEL: func @f
//  CHECK-NEXT:   return %arg1
func.func @f(%x: tensor<*xf32>, %s: tensor<?xindex>) -> tensor<?xindex> {
  %y = tensor.reshape %x(%s) : (tensor<*xf32>, tensor<?xindex>) -> tensor<*xf32>
  %r = shape.shape_of %y : tensor<*xf32> -> tensor<?xindex>
  return %r : tensor<?xindex>
}
