func.func @main(%x: tensor<?x3xf32>, %fill: f32) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %r = tensor.pad %x low[%c1, %c1] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : f32
  } : tensor<?x3xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
