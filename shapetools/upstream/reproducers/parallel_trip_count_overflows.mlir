// kind: wrong-value
// upstream: not found
// call: [0] -> [10]
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant -5000000000000000000 : index
  %ub = arith.constant 5000000000000000000 : index
  %step = arith.constant 1000000000000000000 : index
  %one = arith.constant 1 : i32
  %r = scf.parallel (%i) = (%lb) to (%ub) step (%step) init (%x) -> i32 {
    scf.reduce(%one : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant -5000000000000000000 : index
  %ub = arith.constant -4999999999999999999 : index
  %step = arith.constant 1000000000000000000 : index
  %one = arith.constant 1 : i32
  %r = scf.parallel (%i) = (%lb) to (%ub) step (%step) init (%x) -> i32 {
    scf.reduce(%one : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %r : i32
}
