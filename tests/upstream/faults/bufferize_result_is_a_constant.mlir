// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: func.call
// fault: The caller writes a result in place, though the callee returns the buffer of a constant.
// kind: wrong-value
// upstream: not found
// call: [9] -> [[9, 2], [1, 2]]
func.func private @f() -> tensor<2xi32> attributes {no_inline} {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %t : tensor<2xi32>
}
func.func @main(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %a = call @f() : () -> tensor<2xi32>
  %r = tensor.insert %x into %a[%c0] : tensor<2xi32>
  %b = call @f() : () -> tensor<2xi32>
  return %r, %b : tensor<2xi32>, tensor<2xi32>
}
