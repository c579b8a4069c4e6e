// kind: wrong-value
// upstream: not found
// call: [0] -> [20]
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant -100 : i8
  %ub = arith.constant 100 : i8
  %step = arith.constant 10 : i8
  %one = arith.constant 1 : i32
  %r = scf.for %i = %lb to %ub step %step iter_args(%n = %x) -> (i32) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----

func.func @main(%m: memref<i32>, %x: i32) {
  %lower = arith.constant 0 : i128
  %upper = arith.constant 1180591620717411303424 : i128
  %step = arith.constant 1 : i128
  scf.for %i = %lower to %upper step %step : i128 {
    memref.store %x, %m[] : memref<i32>
  }
  return
}

// -----

// call: [0] -> [1]
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant 0 : i8
  %ub = arith.constant 100 : i8
  %step = arith.constant 130 : i8
  %one = arith.constant 1 : i32
  %r = scf.for unsigned %i = %lb to %ub step %step iter_args(%n = %x) -> (i32) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----

// call: [0, 5] -> [20]
func.func @main(%x: i32, %lb: i8) -> i32 {
  %length = arith.constant 200 : i8
  %ub = arith.addi %lb, %length overflow<nuw> : i8
  %step = arith.constant 10 : i8
  %one = arith.constant 1 : i32
  %r = scf.for unsigned %i = %lb to %ub step %step iter_args(%n = %x) -> (i32) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant -100 : i8
  %ub = arith.constant -95 : i8
  %step = arith.constant 10 : i8
  %one = arith.constant 1 : i32
  %r = scf.for %i = %lb to %ub step %step iter_args(%n = %x) -> (i32) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----

// near miss
func.func @main(%x: i32) -> i32 {
  %lb = arith.constant 100 : i8
  %ub = arith.constant -100 : i8
  %step = arith.constant 10 : i8
  %one = arith.constant 1 : i32
  %r = scf.for %i = %lb to %ub step %step iter_args(%n = %x) -> (i32) : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  return %r : i32
}
