// kind: invalid-ir
// upstream: reported in #85973
// call: [-5] -> [-1]
func.func @main(%x: index) -> index {
  %one = arith.constant 1 : index
  %low, %high = arith.mulsi_extended %x, %one : index
  return %high : index
}

// -----

// near miss
func.func @main(%x: i64) -> i64 {
  %one = arith.constant 1 : i64
  %low, %high = arith.mulsi_extended %x, %one : i64
  return %high : i64
}
