// The rules of the ops that jaxlib's interpreter cannot run on dynamic shapes. The values are
// model-labelled, from the specification.
// RUN: shapetools opt %s --print-shapes | FileCheck %s

!v = tensor<?xf32>
!m = tensor<?x?xf32>
!t = tensor<?x?x?xf32>

// CHECK-LABEL: func @broadcasts
//  CHECK-NEXT:   // shape [%arg0.0, broadcast(%arg0.1, %arg1.0)]
//  CHECK-NEXT:   // shape [broadcast(%arg0.0, %arg1.0), %arg0.1]
//  CHECK-NEXT:   // shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   // shape [%arg0.0, broadcast(%arg0.1, %arg1.0)]
//  CHECK-NEXT:   // shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   %values shape [%arg0.0, 2]; %indices shape [%arg0.0, 2]
func.func @broadcasts(%m: !m, %v: !v, %s: tensor<f32>) {
  %0 = chlo.broadcast_add %m, %v : (!m, !v) -> !m
  %1 = chlo.broadcast_multiply %m, %v {broadcast_dimensions = array<i64: 0>} : (!m, !v) -> !m
  %2 = chlo.broadcast_compare %s, %m {comparison_direction = #chlo<comparison_direction LT>} : (tensor<f32>, !m) -> tensor<?x?xi1>
  %3 = chlo.broadcast_select %2, %v, %s : (tensor<?x?xi1>, !v, tensor<f32>) -> !m
  %4 = chlo.erf %m : !m -> !m
  %5:2 = chlo.top_k(%m, k = 2) : !m -> (tensor<?x2xf32>, tensor<?x2xi32>)
  return
}

// CHECK-LABEL: func @linear_algebra
//  CHECK-NEXT:   stablehlo.cholesky {{.*}} // shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   stablehlo.triangular_solve{{.*}} // shape [%arg1.0, %arg1.1]
//  CHECK-NEXT:   stablehlo.dot {{.*}} // shape [%arg0.0, %arg1.1]
//  CHECK-NEXT:   stablehlo.einsum {{.*}} // shape [%arg1.1, %arg0.0]
//  CHECK-NEXT:   stablehlo.fft {{.*}} // shape [%arg0.0, min(%arg0.1 // 2 + 1, %arg0.1)]
//  CHECK-NEXT:   stablehlo.fft {{.*}} // shape [%arg0.0, 8]
//  CHECK-NEXT:   stablehlo.batch_norm_training{{.*}} shape [%arg0.0, %arg0.1]; {{.*}} shape [%arg0.1]; {{.*}} shape [%arg0.1]
//  CHECK-NEXT:   stablehlo.bitcast_convert {{.*}} // shape [%arg0.0, %arg0.1, 4]
//  CHECK-NEXT:   stablehlo.bitcast_convert {{.*}} // shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   stablehlo.broadcast {{.*}} // shape [3, %arg0.0, %arg0.1]
func.func @linear_algebra(%a: !m, %b: !m, %v: !v) {
  %0 = stablehlo.cholesky %a : !m
  %1 = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (!m, !m) -> !m
  %2 = stablehlo.dot %a, %b : (!m, !m) -> !m
  %3 = stablehlo.einsum %a, %b, config = "ik,kj->ji" : (!m, !m) -> !m
  %4 = stablehlo.fft %a, type = RFFT, length = [8] : (!m) -> tensor<?x?xcomplex<f32>>
  %5 = stablehlo.fft %4, type = IRFFT, length = [8] : (tensor<?x?xcomplex<f32>>) -> !m
  %6:3 = "stablehlo.batch_norm_training"(%a, %v, %v) {epsilon = 0.1 : f32, feature_index = 1} : (!m, !v, !v) -> (!m, !v, !v)
  %7 = stablehlo.bitcast_convert %a : (!m) -> tensor<?x?x4xi8>
  %8 = stablehlo.bitcast_convert %7 : (tensor<?x?x4xi8>) -> !m
  %9 = stablehlo.broadcast %a, sizes = [3] : (!m) -> !t
  return
}

// CHECK-LABEL: func @between_processes
//  CHECK-NEXT:   stablehlo.all_gather{{.*}} shape [%arg0.0, 2 * %arg0.1]
//  CHECK-NEXT:   %[[OPEN:.+]] = "stablehlo.all_gather"{{.*}} shape [%arg0.0, %[[OPEN]].1]
//  CHECK-NEXT:   stablehlo.all_to_all{{.*}} shape [2 * %arg0.0, %arg0.1 // 2]
//  CHECK-NEXT:   stablehlo.collective_permute{{.*}} shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   stablehlo.reduce_scatter{{.*}} shape [%arg0.0 // 2, %arg0.1]
func.func @between_processes(%m: !m) {
  %0 = "stablehlo.all_gather"(%m) {all_gather_dim = 1, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (!m) -> !m
  %1 = "stablehlo.all_gather"(%m) {all_gather_dim = 1, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>} : (!m) -> !m
  %2 = "stablehlo.all_to_all"(%m) {split_dimension = 1, concat_dimension = 0, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (!m) -> !m
  %3 = "stablehlo.collective_permute"(%m) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (!m) -> !m
  %4 = "stablehlo.reduce_scatter"(%m) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (!m) -> !m
  return
}

func.func private @flipped(%m: !m) -> !m {
  %0 = stablehlo.transpose %m, dims = [1, 0] : (!m) -> !m
  return %0 : !m
}

//       CHECK: // @calls may fail or have effects in 'stablehlo.custom_call'
// CHECK-LABEL: func @calls
//  CHECK-NEXT:   stablehlo.composite {{.*}} shape [%arg0.1, %arg0.0]
//  CHECK-NEXT:   stablehlo.custom_call {{.*}} shape [%arg1[0], %arg1[1]]
//  CHECK-NEXT:   stablehlo.rng {{.*}} shape [%arg1[0], %arg1[1]]
//  CHECK-NEXT:   stablehlo.tuple
//  CHECK-NEXT:   stablehlo.get_tuple_element {{.*}} // shape [%arg0.0, %arg0.1]
//  CHECK-NEXT:   stablehlo.set_dimension_size {{.*}} // shape [%arg0.0, %arg3[0]]
//  CHECK-NEXT:   stablehlo.scatter{{.*}} // shape [%arg0.0, %arg0.1]
func.func @calls(%m: !m, %shape: tensor<2xi64>, %s: tensor<f32>, %n: tensor<i32>, %at: tensor<2xi32>) {
  %0 = stablehlo.composite "own.flip" %m {decomposition = @flipped} : (!m) -> !m
  %1 = stablehlo.custom_call @own(%m, %shape) {indices_of_shape_operands = dense<1> : tensor<1xi64>} : (!m, tensor<2xi64>) -> !m
  %2 = stablehlo.rng %s, %s, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> !m
  %3 = stablehlo.tuple %s, %m : tuple<tensor<f32>, !m>
  %4 = stablehlo.get_tuple_element %3[1] : (tuple<tensor<f32>, !m>) -> !m
  %5 = stablehlo.set_dimension_size %m, %n, dim = 1 : (!m, tensor<i32>) -> !m
  %6 = "stablehlo.scatter"(%m, %at, %s) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %y : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1]>} : (!m, tensor<2xi32>, tensor<f32>) -> !m
  return
}

// CHECK-LABEL: func @a_loop_keeps_only_what_an_iteration_keeps
//  CHECK-NEXT:   %[[R:.+]] = stablehlo.while{{.*}} // shape [%[[R]].0, %arg0.1]
func.func @a_loop_keeps_only_what_an_iteration_keeps(%m: !m, %again: tensor<i1>) {
  %0 = stablehlo.while(%x = %m) : !m cond {
    stablehlo.return %again : tensor<i1>
  } do {
    %longer = stablehlo.concatenate %x, %x, dim = 0 : (!m, !m) -> !m
    stablehlo.return %longer : !m
  }
  return
}
