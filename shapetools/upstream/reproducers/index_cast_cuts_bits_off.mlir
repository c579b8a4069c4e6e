// kind: wrong-value
// upstream: fixed in #189042
// call: [300] -> [44]
func.func @main(%n: index) -> index {
  %byte = arith.index_cast %n : index to i8
  %r = arith.index_cast %byte : i8 to index
  return %r : index
}

// -----

// call: [300] -> [44]
func.func @main(%n: index) -> index {
  %byte = arith.index_castui %n : index to i8
  %r = arith.index_castui %byte : i8 to index
  return %r : index
}

// -----

// near miss
func.func @main(%n: index) -> index {
  %byte = arith.index_cast %n : index to i64
  %r = arith.index_cast %byte : i64 to index
  return %r : index
}
