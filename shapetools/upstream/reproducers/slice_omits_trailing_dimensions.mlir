// kind: crash
// upstream: not found
// call: [[[1], [2]]] -> [[[2, 2, 2]]]
func.func @main(%v: vector<2x1xi32>) -> vector<1x3xi32> {
  %wide = vector.broadcast %v : vector<2x1xi32> to vector<2x3xi32>
  %r = vector.extract_strided_slice %wide {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return %r : vector<1x3xi32>
}

// -----

// near miss
func.func @main(%v: vector<2x1xi32>) -> vector<1x3xi32> {
  %wide = vector.broadcast %v : vector<2x1xi32> to vector<2x3xi32>
  %r = vector.extract_strided_slice %wide {offsets = [1, 0], sizes = [1, 3], strides = [1, 1]} : vector<2x3xi32> to vector<1x3xi32>
  return %r : vector<1x3xi32>
}
