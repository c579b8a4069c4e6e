// kind: wrong-value
// upstream: not found
// stays: shape.dim
func.func @main(%v: vector<[4]xf32>) -> index {
  %zero = arith.constant 0 : index
  %r = shape.dim %v, %zero : vector<[4]xf32>, index -> index
  return %r : index
}

// -----

// stays: shape.shape_of
func.func @main(%v: vector<[4]xf32>) -> tensor<1xindex> {
  %r = shape.shape_of %v : vector<[4]xf32> -> tensor<1xindex>
  return %r : tensor<1xindex>
}

// -----

// near miss
func.func @main(%v: vector<4xf32>) -> index {
  %zero = arith.constant 0 : index
  %r = shape.dim %v, %zero : vector<4xf32>, index -> index
  return %r : index
}

// -----

// near miss
func.func @main(%v: vector<4xf32>) -> tensor<1xindex> {
  %r = shape.shape_of %v : vector<4xf32> -> tensor<1xindex>
  return %r : tensor<1xindex>
}
