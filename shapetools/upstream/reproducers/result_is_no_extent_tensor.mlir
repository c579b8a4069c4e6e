// kind: crash
// upstream: fixed in #180737
// call: [{"shape": [2, 5]}] -> [[2, 5]]
func.func @main(%x: tensor<2x5xi8>) -> !shape.shape {
  %r = shape.shape_of %x : tensor<2x5xi8> -> !shape.shape
  return %r : !shape.shape
}

// -----

// near miss
func.func @main(%x: tensor<2x5xi8>) -> tensor<?xindex> {
  %r = shape.shape_of %x : tensor<2x5xi8> -> tensor<?xindex>
  return %r : tensor<?xindex>
}
