// kind: wrong-value
// upstream: not found
// call: [[NaN]] -> [[false]]
func.func @main(%x: tensor<1xf32>) -> tensor<1xi1> {
  %y = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<1xf32>) -> tensor<1xf32>
  %r = arith.cmpf uno, %y, %y : tensor<1xf32>
  return %r : tensor<1xi1>
}

// -----

// near miss
func.func @main(%x: tensor<1xf32>) -> tensor<1xi1> {
  %y = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = PROPAGATE} : (tensor<1xf32>) -> tensor<1xf32>
  %r = arith.cmpf uno, %y, %y : tensor<1xf32>
  return %r : tensor<1xi1>
}
