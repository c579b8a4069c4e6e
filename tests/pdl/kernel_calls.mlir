// RUN: shapetools opt %s --call-kernels | FileCheck %s

func.func private @matmul(tensor<?x4xf32>, f32, tensor<?x?xf32>) -> tensor<?x?xf32>

//       CHECK: func private @fast_matmul(tensor<?x4xf32>, f32, tensor<?x?xf32>, i32, i32, i32) -> tensor<?x?xf32>
// CHECK-LABEL: func @sizes_follow_the_tensors
//       CHECK:   %[[M:.+]] = tensor.dim %arg0, %c0
//       CHECK:   %[[K:.+]] = tensor.dim %arg2, %c0
//       CHECK:   %[[N:.+]] = tensor.dim %arg2, %c1
//  CHECK-NEXT:   %[[M32:.+]] = arith.index_cast %[[M]] : index to i32
//  CHECK-NEXT:   %[[K32:.+]] = arith.index_cast %[[K]] : index to i32
//  CHECK-NEXT:   %[[N32:.+]] = arith.index_cast %[[N]] : index to i32
//  CHECK-NEXT:   call @fast_matmul(%arg0, %arg1, %arg2, %[[M32]], %[[K32]], %[[N32]]) :
//  CHECK-NEXT:   call @matmul(
func.func @sizes_follow_the_tensors(%a: tensor<?x4xf32>, %scale: f32, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %fast = call @matmul(%a, %scale, %b) {kernel = @fast_matmul} : (tensor<?x4xf32>, f32, tensor<?x?xf32>) -> tensor<?x?xf32>
  %plain = call @matmul(%a, %scale, %fast) : (tensor<?x4xf32>, f32, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %plain : tensor<?x?xf32>
}
