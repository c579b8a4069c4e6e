// kind: wrong-value
// upstream: not found
// call: [-9223372036854775808] -> [[false, false]]
func.func @main(%n: index) -> vector<2xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  %r = vector.extract_strided_slice %mask {offsets = [1], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %r : vector<2xi1>
}

// -----

// near miss
func.func @main(%n: index) -> vector<2xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  %r = vector.extract_strided_slice %mask {offsets = [0], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %r : vector<2xi1>
}
