// kind: crash
// upstream: fixed in #188508
// call: [false] -> [[4, 5, 6]]
func.func @main(%c: i1) -> vector<3xi32> {
  %minus1 = arith.constant -1 : index
  %pad = arith.constant -7 : i32
  %v = arith.constant dense<[4, 5, 6]> : vector<3xi32>
  %w = vector.insert %pad, %v[%minus1] : i32 into vector<3xi32>
  %r = arith.select %c, %w, %v : vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// call: [false, 1, 11] -> [-7]
func.func @main(%c: i1, %a: i32, %b: i32) -> i32 {
  %minus1 = arith.constant -1 : index
  %pad = arith.constant -7 : i32
  %v = vector.from_elements %a, %b : vector<2xi32>
  %x = vector.extract %v[%minus1] : i32 from vector<2xi32>
  %r = arith.select %c, %x, %pad : i32
  return %r : i32
}

// -----

// call: [false, [1, 2, 3]] -> [-7]
func.func @main(%c: i1, %a: vector<3xi32>) -> i32 {
  %minus1 = arith.constant -1 : index
  %pad = arith.constant -7 : i32
  %v = vector.shuffle %a, %a [2, 1] : vector<3xi32>, vector<3xi32>
  %x = vector.extract %v[%minus1] : i32 from vector<2xi32>
  %r = arith.select %c, %x, %pad : i32
  return %r : i32
}

// -----

// near miss
func.func @main() -> vector<3xindex> {
  %c1 = arith.constant 1 : index
  %k = arith.constant -1 : index
  %v = arith.constant dense<[4, 5, 6]> : vector<3xindex>
  %r = vector.insert %k, %v[%c1] : index into vector<3xindex>
  return %r : vector<3xindex>
}
