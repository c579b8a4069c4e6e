// RUN: shapetools opt %s --call-kernels | FileCheck %s

// Both functions have a body, so `check` can compare their values.

func.func private @count(%a: tensor<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %a, %c0 : tensor<?xf32>
  %narrow = arith.index_cast %size : index to i32
  return %narrow : i32
}

// CHECK:     func private @fast_count(
// CHECK-NOT: func private @fast_count
func.func private @fast_count(%a: tensor<?xf32>, %size: i32) -> i32 {
  return %size : i32
}

// CHECK-LABEL: func @a_kernel_that_exists_is_called
//       CHECK:   call @fast_count(%arg0, %{{.+}}) :
func.func @a_kernel_that_exists_is_called(%a: tensor<?xf32>) -> i32 {
  %size = call @count(%a) {kernel = @fast_count} : (tensor<?xf32>) -> i32
  return %size : i32
}
