// kind: crash, on an absurd program
// upstream: fixed in #216854
// not compiled: the op has no meaning
func.func @main(%v: vector<2xi32>, %acc: i32) -> i32 {
  %r = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<2xi32> to i32
  return %r : i32
}

// -----

// not compiled: the op has no meaning
func.func @main(%v: vector<2x1xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <xor>, %v, %acc [1] : vector<2x1xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// -----

// not compiled: the op has no meaning
func.func @main(%a: vector<2x2xi32>, %x: vector<3xi32>) -> vector<2x2xi32> {
  %r = vector.insert %x, %a[1] : vector<3xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// not compiled: the op has no meaning
func.func @main(%mask: vector<3xi1>, %a: vector<2xi32>, %p: vector<2xi32>) -> vector<2xi32> {
  %r = vector.mask %mask, %p { vector.yield %a : vector<2xi32> } : vector<3xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// not compiled: the op has no meaning
func.func @main(%a: vector<1x[2]xi32>) -> vector<2xi32> {
  %v = vector.transpose %a, [1, 0] : vector<1x[2]xi32> to vector<2x1xi32>
  %r = vector.shape_cast %v : vector<2x1xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// -----

// not compiled: the op has no meaning
func.func @main(%a: vector<2x2xi32>, %long: vector<3xi32>, %row: vector<2xi32>) -> vector<2x2xi32> {
  %u = vector.insert %long, %a[1] : vector<3xi32> into vector<2x2xi32>
  %r = vector.insert %row, %u[0] : vector<2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// near miss
func.func @main(%v: vector<2x1xi8>, %acc: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
