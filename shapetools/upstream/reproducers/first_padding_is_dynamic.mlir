// kind: crash
// upstream: not found
func.func @main(%x: tensor<8x8xi8>, %m: index, %n: index, %p: index, %q: index) -> tensor<4x4xi8> {
  %fill = arith.constant 0 : i8
  %rows = tensor.extract_slice %x[0, 0] [%m, 8] [1, 1] : tensor<8x8xi8> to tensor<?x8xi8>
  %tall = tensor.pad %rows low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : i8
  } : tensor<?x8xi8> to tensor<?x8xi8>
  %part = tensor.extract_slice %tall[0, 0] [4, %n] [1, 1] : tensor<?x8xi8> to tensor<4x?xi8>
  %r = tensor.pad %part low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : i8
  } : tensor<4x?xi8> to tensor<4x4xi8>
  return %r : tensor<4x4xi8>
}

// -----

// near miss
func.func @main(%x: tensor<8x8xi8>, %m: index, %n: index, %p: index, %q: index) -> tensor<4x4xi8> {
  %fill = arith.constant 0 : i8
  %rows = tensor.extract_slice %x[0, 0] [%m, 8] [1, 1] : tensor<8x8xi8> to tensor<?x8xi8>
  %tall = tensor.pad %rows low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : i8
  } : tensor<?x8xi8> to tensor<4x8xi8>
  %part = tensor.extract_slice %tall[0, 0] [4, %n] [1, 1] : tensor<4x8xi8> to tensor<4x?xi8>
  %r = tensor.pad %part low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : i8
  } : tensor<4x?xi8> to tensor<4x4xi8>
  return %r : tensor<4x4xi8>
}
