// pass: func.func(tosa-to-linalg)
// rule: tosa.argmax
// fault: Gives the index of a leading NaN that is to be ignored, if no element exceeds the start value.
// kind: wrong-value
// upstream: not found
// call: [[NaN, -Infinity]] -> [1]
func.func @main(%x: tensor<2xf32>) -> tensor<i32> {
  %r = tosa.argmax %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<i32>
  return %r : tensor<i32>
}
