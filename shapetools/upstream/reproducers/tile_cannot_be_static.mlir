// kind: crash, on an absurd program
// upstream: fixed in #188000
func.func @main(%x: tensor<?xi8>, %into: tensor<?x2xi8>) -> tensor<?x?xi8> {
  %tile = ub.poison : index
  %any = tensor.cast %into : tensor<?x2xi8> to tensor<?x?xi8>
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %any
      : tensor<?xi8> -> tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}

// -----

// near miss
func.func @main(%x: tensor<?xi8>, %into: tensor<?x2xi8>) -> tensor<?x?xi8> {
  %two = arith.constant 2 : index
  %any = tensor.cast %into : tensor<?x2xi8> to tensor<?x?xi8>
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%two] into %any
      : tensor<?xi8> -> tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}
