// RUN: shapetools opt %s --load %S/drop_tokens.py --drop-tokens | FileCheck %s --implicit-check-not=token
// RUN: shapetools opt %s --load %S/drop_tokens.py --drop-tokens=rollback=false | FileCheck %s --implicit-check-not=token

// CHECK-LABEL: func private @fill(%arg0: memref<8xf32> {my.output}, %arg1: f32) {
//  CHECK-NEXT:   gpu.memset %arg0, %arg1
//  CHECK-NEXT:   return{{$}}
func.func private @fill(%ready: !gpu.async.token {my.first}, %buffer: memref<8xf32> {my.output}, %value: f32) -> !gpu.async.token {
  %done = gpu.memset async [%ready] %buffer, %value : memref<8xf32>, f32
  return %done : !gpu.async.token
}

// CHECK-LABEL: func @fill_often
//  CHECK-NEXT:   scf.for %{{.+}} = %arg2 to %arg3 step %arg4 {
//  CHECK-NEXT:     call @fill(%arg0, %arg1) : (memref<8xf32>, f32) -> ()
//  CHECK-NEXT:   }
//  CHECK-NEXT:   cf.br ^[[END:.+]]{{$}}
//  CHECK-NEXT: ^[[END]]:
//  CHECK-NEXT:   return
func.func @fill_often(%buffer: memref<8xf32>, %value: f32, %from: index, %to: index, %step: index) {
  %start = gpu.wait async
  %last = scf.for %i = %from to %to step %step iter_args(%ready = %start) -> !gpu.async.token {
    %done = func.call @fill(%ready, %buffer, %value) : (!gpu.async.token, memref<8xf32>, f32) -> !gpu.async.token
    scf.yield %done : !gpu.async.token
  }
  cf.br ^end(%last : !gpu.async.token)
^end(%finished: !gpu.async.token):
  gpu.wait [%finished]
  return
}
