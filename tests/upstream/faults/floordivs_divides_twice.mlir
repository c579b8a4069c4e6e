// pass: convert-index-to-llvm
// rule: index.floordivs
// fault: The lowering also computes the quotient that it does not select, and that division can overflow.
// kind: wrong-value
// upstream: not found
// known
// call: [-9223372036854775807, -1] -> [9223372036854775807]
func.func @main(%n: index, %d: index) -> index {
  %r = index.floordivs %n, %d
  return %r : index
}
