// kind: wrong-value
// upstream: not found
// call: [[[1, 2], [3, 4]], [11, 12]] -> [[[11, 12], [3, 4]]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<[1]x2xi32>, %x: vector<2xi32>) -> vector<[1]x2xi32> {
  %r = vector.insert %x, %a[0] : vector<2xi32> into vector<[1]x2xi32>
  return %r : vector<[1]x2xi32>
}

// -----

// call: [[1, 2, 3, 4]] -> [[1, 2]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<[2]xi32>) -> vector<2xi32> {
  %x = vector.extract %a[0] : i32 from vector<[2]xi32>
  %y = vector.extract %a[1] : i32 from vector<[2]xi32>
  %r = vector.from_elements %x, %y : vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// call: [[1, 2, 3, 4]] -> [[1, 2, 3, 4, 1, 2, 3, 4]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%a: vector<4xi32>) -> vector<[4]xi32> {
  %v = vector.broadcast %a : vector<4xi32> to vector<[1]x4xi32>
  %r = vector.shape_cast %v : vector<[1]x4xi32> to vector<[4]xi32>
  return %r : vector<[4]xi32>
}

// -----

// near miss
func.func @main(%a: vector<1x[2]xi32>, %x: vector<[2]xi32>) -> vector<1x[2]xi32> {
  %r = vector.insert %x, %a[0] : vector<[2]xi32> into vector<1x[2]xi32>
  return %r : vector<1x[2]xi32>
}
