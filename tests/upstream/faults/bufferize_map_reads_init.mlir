// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: linalg.map
// fault: It assumes that the body never reads the destination, and gives that a new buffer without a copy.
// kind: wrong-value
// upstream: reported in #213241
// call: [[1, 2]] -> [[31, 42]]
func.func @main(%t: tensor<2xi32>) -> tensor<2xi32> {
  %base = arith.constant dense<[30, 40]> : tensor<2xi32>
  %r = linalg.map ins(%t : tensor<2xi32>) outs(%base : tensor<2xi32>) (%x: i32, %old: i32) {
    %y = arith.addi %x, %old : i32
    linalg.yield %y : i32
  }
  return %r : tensor<2xi32>
}
