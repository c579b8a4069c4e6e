// kind: invalid-ir
// upstream: not found
// call: [[1], 11] -> [12]
func.func @main(%v: vector<1xui8>, %acc: ui8) -> ui8 {
  %r = vector.reduction <add>, %v, %acc : vector<1xui8> into ui8
  return %r : ui8
}

// -----

// call: [[[1], [2]], [11, 12]] -> [[12, 14]]
func.func @main(%v: vector<2x1xui8>, %acc: vector<2xui8>) -> vector<2xui8> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xui8> to vector<2xui8>
  return %r : vector<2xui8>
}

// -----

// near miss
func.func @main(%v: vector<2x1xi8>, %acc: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
