// kind: wrong-value
// upstream: not found
// call: [[1, 2]] -> [3]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%v: vector<[1]xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<[1]xi32> into i32
  return %r : i32
}

// -----

// call: [[1, 2], 11] -> [14]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%v: vector<[1]xi32>, %acc: i32) -> i32 {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<[1]xi32> to i32
  return %r : i32
}

// -----

// call: [[[1, 2], [3, 4]], [11, 12]] -> [[14, 19]]
// not compiled: it has scalable vectors; the interpreter takes vscale for 2
func.func @main(%v: vector<2x[1]xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x[1]xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// near miss
func.func @main(%v: vector<1xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<1xi32> into i32
  return %r : i32
}

// -----

// near miss
func.func @main(%v: vector<[2]x1xi32>, %acc: vector<[2]xi32>) -> vector<[2]xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<[2]x1xi32> to vector<[2]xi32>
  return %r : vector<[2]xi32>
}
