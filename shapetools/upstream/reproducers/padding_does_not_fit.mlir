// kind: crash, on an absurd program
// upstream: not found
// call: [[1], 0] -> "undefined"
func.func @main(%x: tensor<1xi8>, %fill: i8) -> tensor<4xi8> {
  %any = tensor.cast %x : tensor<1xi8> to tensor<?xi8>
  %r = tensor.pad %any low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<4xi8>
  return %r : tensor<4xi8>
}

// -----

func.func @main(%t: tensor<2xf32>, %x: f32) -> tensor<?xf32> {
  %most = arith.constant 9223372036854775807 : index
  %full = linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>) -> tensor<2xf32>
  %r = tensor.pad %full low[%most] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// call: [[1, 2], 0] -> "undefined"
func.func @main(%x: tensor<2xi8>, %fill: i8) -> tensor<1xi8> {
  %zero = arith.constant 0 : index
  %r = tensor.pad %x low[%zero] high[0] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<2xi8> to tensor<1xi8>
  return %r : tensor<1xi8>
}

// -----

// near miss
func.func @main(%x: tensor<1xi8>, %fill: i8) -> tensor<2xi8> {
  %any = tensor.cast %x : tensor<1xi8> to tensor<?xi8>
  %r = tensor.pad %any low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}
