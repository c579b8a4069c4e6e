// kind: invalid-ir
// upstream: not found
// bottom-up
// call: [3] -> [3]
func.func @main(%n: index) -> !shape.size {
  %i = shape.size_to_index %n : index
  %r = shape.index_to_size %i
  return %r : !shape.size
}

// -----

// near miss
func.func @main(%n: !shape.size) -> !shape.size {
  %i = shape.size_to_index %n : !shape.size
  %r = shape.index_to_size %i
  return %r : !shape.size
}
