// kind: crash
// upstream: not found
// bottom-up
func.func @main(%part: vector<2x2xf32>, %v: vector<3x2x2xf32>, %row: vector<2xf32>) -> vector<2x2xf32> {
  %a = vector.insert %part, %v[2] : vector<2x2xf32> into vector<3x2x2xf32>
  %b = vector.insert %row, %a[1, -1] : vector<2xf32> into vector<3x2x2xf32>
  %r = vector.extract %b[1] : vector<2x2xf32> from vector<3x2x2xf32>
  return %r : vector<2x2xf32>
}

// -----

// near miss
func.func @main(%part: vector<2x2xf32>, %v: vector<3x2x2xf32>) -> vector<2x2xf32> {
  %a = vector.insert %part, %v[2] : vector<2x2xf32> into vector<3x2x2xf32>
  %r = vector.extract %a[2] : vector<2x2xf32> from vector<3x2x2xf32>
  return %r : vector<2x2xf32>
}
