// kind: wrong-value
// upstream: reported in #223127
// call: [] -> [-2305843009213693952]
func.func @main() -> index {
  %n = index.constant -9223372036854775808
  %d = index.constant 4
  %r = index.ceildivs %n, %d
  return %r : index
}

// -----

// near miss
func.func @main() -> index {
  %n = index.constant -9
  %d = index.constant 4
  %r = index.ceildivs %n, %d
  return %r : index
}
