// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: tensor.generate
// fault: It takes the body of a generate, a linalg op or a parallel loop to run once, and lets it write an outer tensor in place.
// kind: wrong-value
// upstream: reported in #141667
// call: [[1, 2], 9] -> [[2, 1]]
func.func @main(%t: tensor<2xi32>, %x: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = tensor.empty() : tensor<2xi32>
  %u = linalg.copy ins(%t : tensor<2xi32>) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  %g = tensor.generate {
  ^bb0(%i: index):
    %w = tensor.insert %x into %u[%i] : tensor<2xi32>
    %j = arith.subi %c1, %i : index
    %y = tensor.extract %w[%j] : tensor<2xi32>
    tensor.yield %y : i32
  } : tensor<2xi32>
  return %g : tensor<2xi32>
}
