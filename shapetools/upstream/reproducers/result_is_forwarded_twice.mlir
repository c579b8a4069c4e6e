// kind: wrong-value
// upstream: fixed in #219458
// call: [3] -> [6]
func.func @main(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %other = arith.constant 100 : i32
  %r:3 = scf.while (%i = %zero, %sum = %zero) : (i32, i32) -> (i32, i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    %v = scf.if %go -> i32 {
      %up = arith.addi %i, %one : i32
      scf.yield %up : i32
    } else {
      scf.yield %other : i32
    }
    scf.condition(%go) %v, %v, %sum : i32, i32, i32
  } do {
  ^bb0(%next: i32, %term: i32, %acc: i32):
    %more = arith.addi %acc, %term : i32
    scf.yield %next, %more : i32, i32
  }
  return %r#2 : i32
}

// -----

// near miss
func.func @main(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %other = arith.constant 100 : i32
  %r:3 = scf.while (%i = %zero, %sum = %zero) : (i32, i32) -> (i32, i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    %v = scf.if %go -> i32 {
      %up = arith.addi %i, %one : i32
      scf.yield %up : i32
    } else {
      scf.yield %other : i32
    }
    scf.condition(%go) %v, %i, %sum : i32, i32, i32
  } do {
  ^bb0(%next: i32, %term: i32, %acc: i32):
    %more = arith.addi %acc, %term : i32
    scf.yield %next, %more : i32, i32
  }
  return %r#2 : i32
}
