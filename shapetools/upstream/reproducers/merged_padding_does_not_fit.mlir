// kind: crash, on an absurd program
// upstream: not found
func.func @main(%x: tensor<?xi8>, %fill: i8) -> tensor<?xi8> {
  %once = tensor.pad %x low[-4611686018427387904] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<?xi8>
  %twice = tensor.pad %once low[-4611686018427387904] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %twice : tensor<?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<?xi8>, %fill: i8) -> tensor<?xi8> {
  %less = arith.constant 1 : index
  %once = tensor.pad %x low[%less] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<?xi8>
  %twice = tensor.pad %once low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : i8
  } : tensor<?xi8> to tensor<?xi8>
  return %twice : tensor<?xi8>
}
