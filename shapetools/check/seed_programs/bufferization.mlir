// bufferization.alloc_tensor
func.func @main(%x: f32, %n: index) -> tensor<?xf32> {
  %t = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----
// bufferization.alloc_tensor
func.func @main(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = bufferization.alloc_tensor() copy(%t) : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----
// bufferization.clone
func.func @main(%m: memref<4xf32>, %i: index) -> f32 {
  %copy = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  %r = memref.load %copy[%i] : memref<4xf32>
  memref.dealloc %copy : memref<4xf32>
  return %r : f32
}

// -----
// bufferization.to_tensor
func.func @main(%m: memref<4xf32>) -> tensor<4xf32> {
  %r = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----
// bufferization.to_buffer
func.func @main(%t: tensor<?xf32>, %i: index) -> f32 {
  %m = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
  %r = memref.load %m[%i] : memref<?xf32>
  return %r : f32
}

// -----
// bufferization.materialize_in_destination
func.func @main(%t: tensor<4xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = bufferization.materialize_in_destination %t in %out
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----
// bufferization.materialize_in_destination
func.func @main(%t: tensor<4xf32>, %out: memref<4xf32>) {
  bufferization.materialize_in_destination %t in writable %out
      : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----
// bufferization.dealloc
func.func @main(%owns: i1, %c: i1) -> i1 {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %kept = arith.select %c, %a, %b : memref<4xf32>
  %r = bufferization.dealloc (%a : memref<4xf32>) if (%owns) retain (%kept : memref<4xf32>)
  return %r : i1
}

// -----
// bufferization.dealloc_tensor
func.func @main(%t: tensor<4xf32>, %i: index) -> f32 {
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<4xf32>
  %r = tensor.extract %copy[%i] : tensor<4xf32>
  bufferization.dealloc_tensor %copy : tensor<4xf32>
  return %r : f32
}
