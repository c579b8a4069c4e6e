// kind: wrong-value
// upstream: reported in #216042
// call: [3, 5] -> [true]
func.func @main(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %gap = index.sub %a, %b
  %r = index.cmp ugt(%gap, %zero)
  return %r : i1
}

// -----

// call: [-9223372036854775808, 1] -> [true]
func.func @main(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %gap = index.sub %a, %b
  %r = index.cmp slt(%zero, %gap)
  return %r : i1
}

// -----

// near miss
func.func @main(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %gap = index.sub %a, %b
  %r = index.cmp ne(%gap, %zero)
  return %r : i1
}
