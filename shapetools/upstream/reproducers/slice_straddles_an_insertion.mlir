// kind: wrong-value
// upstream: not found
// call: [[1, 2, 3, 4], [11, 12, 13], [21, 22]] -> [[11, 21]]
func.func @main(%a: vector<4xi32>, %x: vector<3xi32>, %y: vector<2xi32>) -> vector<2xi32> {
  %u = vector.insert_strided_slice %x, %a {offsets = [0], strides = [1]} : vector<3xi32> into vector<4xi32>
  %v = vector.insert_strided_slice %y, %u {offsets = [1], strides = [1]} : vector<2xi32> into vector<4xi32>
  %r = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// call: [[[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[11, 12], [13, 14]]] -> [[[4, 13, 14]]]
func.func @main(%a: vector<3x3xi32>, %x: vector<2x2xi32>) -> vector<1x3xi32> {
  %v = vector.insert_strided_slice %x, %a {offsets = [0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<3x3xi32>
  %r = vector.extract_strided_slice %v {offsets = [1], sizes = [1], strides = [1]} : vector<3x3xi32> to vector<1x3xi32>
  return %r : vector<1x3xi32>
}

// -----

// near miss
func.func @main(%a: vector<4xi32>, %x: vector<2xi32>, %y: vector<2xi32>) -> vector<2xi32> {
  %u = vector.insert_strided_slice %x, %a {offsets = [0], strides = [1]} : vector<2xi32> into vector<4xi32>
  %v = vector.insert_strided_slice %y, %u {offsets = [2], strides = [1]} : vector<2xi32> into vector<4xi32>
  %r = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  return %r : vector<2xi32>
}
