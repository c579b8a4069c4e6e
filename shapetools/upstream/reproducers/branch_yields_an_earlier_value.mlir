// kind: invalid-ir
// upstream: not found
// call: [3] -> [3]
func.func @main(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.while (%i = %one) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    %next = arith.addi %i, %one : i32
    %kept = scf.if %more -> i32 {
      scf.yield %next : i32
    } else {
      scf.yield %i : i32
    }
    scf.condition(%more) %kept : i32
  } do {
  ^bb0(%j: i32):
    scf.yield %j : i32
  }
  return %r : i32
}

// -----

// near miss
func.func @main(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.while (%i = %one) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    %next = arith.addi %i, %one : i32
    %kept = scf.if %more -> i32 {
      %square = arith.muli %next, %next : i32
      scf.yield %square : i32
    } else {
      scf.yield %i : i32
    }
    scf.condition(%more) %kept : i32
  } do {
  ^bb0(%j: i32):
    scf.yield %j : i32
  }
  return %r : i32
}
