// pass: int-range-optimizations
// rule: MaterializeKnownConstantValues
// fault: The pattern reports success though it cannot build a constant of an unsigned type, so the pass fails to converge.
// kind: hang
// upstream: not found
// call: [3] -> [0]
func.func @main(%x: index) -> ui8 {
  %zero = arith.constant 0 : index
  %none = index.and %x, %zero
  %r = index.castu %none : index to ui8
  return %r : ui8
}
