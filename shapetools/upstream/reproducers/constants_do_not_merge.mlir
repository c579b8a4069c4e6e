// kind: hang
// upstream: not found
// call: [5] -> [2]
func.func @main(%x: index) -> index {
  %large = index.constant 4294967297
  %two = index.constant 2
  %first = index.minu %x, %large
  %r = index.minu %first, %two
  return %r : index
}

// -----

func.func @main(%x: index) -> index {
  %poison = ub.poison : index
  %five = index.constant 5
  %first = index.and %x, %five
  %r = index.and %first, %poison
  return %r : index
}

// -----

// near miss
func.func @main(%x: index) -> index {
  %large = index.constant 4294967299
  %two = index.constant 2
  %first = index.minu %x, %large
  %r = index.minu %first, %two
  return %r : index
}
