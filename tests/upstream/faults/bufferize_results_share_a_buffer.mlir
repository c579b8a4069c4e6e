// pass: one-shot-bufferize{bufferize-function-boundaries}
// rule: func.call
// fault: The caller writes one result in place, though the callee returns the same buffer as another.
// kind: wrong-value
// upstream: not found
// call: [3] -> [[9, 3], [3, 3]]
func.func private @f(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) attributes {no_inline} {
  %t = tensor.splat %x : tensor<2xi32>
  return %t, %t : tensor<2xi32>, tensor<2xi32>
}
func.func @main(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %a, %b = call @f(%x) : (i32) -> (tensor<2xi32>, tensor<2xi32>)
  %r = tensor.insert %nine into %a[%c0] : tensor<2xi32>
  return %r, %b : tensor<2xi32>, tensor<2xi32>
}
