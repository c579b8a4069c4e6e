// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: bufferization.alloc_tensor
// fault: It aborts on a memory space that no memref type can have.
// kind: crash, on an absurd program
// upstream: not found
// refused: is no memory space
// call: [1.0] -> [[1.0, 1.0]]
func.func @main(%x: f32) -> tensor<2xf32> {
  %t = bufferization.alloc_tensor() {memory_space} : tensor<2xf32>
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
