// kind: crash
// upstream: reported in #223333
// call: [[1, 2]] -> "undefined"
func.func @main(%x: tensor<2xi8>) -> tensor<1xi8> {
  %p = ub.poison : index
  %r = tensor.extract_slice %x[%p] [1] [1] : tensor<2xi8> to tensor<1xi8>
  return %r : tensor<1xi8>
}

// -----

// call: [[1], [2, 3]] -> [[1, 3]]
func.func @main(%x: tensor<1xi8>, %into: tensor<?xi8>) -> tensor<?xi8> {
  %step = arith.constant -9223372036854775808 : index
  %zero = arith.constant 0 : index
  %r = tensor.insert_slice %x into %into[%zero] [1] [%step] : tensor<1xi8> into tensor<?xi8>
  return %r : tensor<?xi8>
}

// -----

func.func @main(%x: tensor<?xi8>, %fill: i8) -> tensor<?xi8> {
  %less = ub.poison : index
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

// -----

// near miss
func.func @main(%x: tensor<2xi8>) -> tensor<1xi8> {
  %p = arith.constant 1 : index
  %r = tensor.extract_slice %x[%p] [1] [1] : tensor<2xi8> to tensor<1xi8>
  return %r : tensor<1xi8>
}
