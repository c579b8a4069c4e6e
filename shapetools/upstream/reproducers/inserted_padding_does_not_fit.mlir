// kind: invalid-ir, on an absurd program
// upstream: not found
// call: [[7], 0, 1] -> "undefined"
func.func @main(%t: tensor<?xi32>, %x: i32, %n: index) -> tensor<2xi32> {
  %back = arith.constant -1 : index
  %padded = tensor.pad %t low[%back] high[%n] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<1xi32>
  %out = tensor.empty() : tensor<2xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<2xi32>) -> tensor<2xi32>
  %r = tensor.insert_slice %padded into %full[0] [1] [1] : tensor<1xi32> into tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @main(%t: tensor<8xf32>, %part: tensor<2xf32>, %x: f32) -> tensor<8xf32> {
  %before = arith.constant -2 : index
  %padded = tensor.pad %part low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<3xf32>
  %full = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  %r = tensor.insert_slice %padded into %full[%before] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

// near miss
func.func @main(%t: tensor<2xi32>, %x: i32) -> tensor<6xi32> {
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<3xi32>
  %out = tensor.empty() : tensor<6xi32>
  %full = linalg.fill ins(%x : i32) outs(%out : tensor<6xi32>) -> tensor<6xi32>
  %r = tensor.insert_slice %padded into %full[0] [3] [1] : tensor<3xi32> into tensor<6xi32>
  return %r : tensor<6xi32>
}
