// kind: crash
// upstream: fixed in #181159
func.func @main() -> vector<2xindex> {
  %p = ub.poison : index
  %c = arith.constant dense<[1, 2]> : vector<2xindex>
  %r = vector.insert %p, %c [0] : index into vector<2xindex>
  return %r : vector<2xindex>
}

// -----

func.func @main() -> vector<2x2xi32> {
  %x = arith.constant sparse<[[1]], [5]> : vector<2xi32>
  %a = arith.constant dense<0> : vector<2x2xi32>
  %r = vector.insert %x, %a[1] : vector<2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

func.func @main() -> vector<3xi32> {
  %x = arith.constant sparse<[[1]], [5]> : vector<2xi32>
  %a = arith.constant dense<0> : vector<3xi32>
  %r = vector.insert_strided_slice %x, %a {offsets = [1], strides = [1]} : vector<2xi32> into vector<3xi32>
  return %r : vector<3xi32>
}

// -----

// near miss
func.func @main() -> vector<2xindex> {
  %p = arith.constant 7 : index
  %c = arith.constant dense<[1, 2]> : vector<2xindex>
  %r = vector.insert %p, %c [0] : index into vector<2xindex>
  return %r : vector<2xindex>
}
