// scf.if
func.func @main(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %d = arith.subi %x, %y : i32
    scf.yield %d : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}

// -----
// scf.if
func.func @main(%c: i1, %x: f32, %m: memref<4xf32>, %i: index) {
  scf.if %c {
    memref.store %x, %m[%i] : memref<4xf32>
  }
  return
}

// -----
// scf.for
func.func @main(%low: index, %high: index, %step: index, %first: index) -> index {
  %r = scf.for %i = %low to %high step %step iter_args(%sum = %first) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  return %r : index
}

// -----
// scf.for
func.func @main(%x: i32, %y: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    %sum = arith.addi %a, %b : i32
    scf.yield %b, %sum : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// -----
// scf.for
func.func @main(%source: memref<4xf32>, %target: memref<4xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %source[%i] : memref<4xf32>
    memref.store %x, %target[%i] : memref<4xf32>
  }
  return
}

// -----
// scf.for
func.func @main(%x: f32, %m: memref<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %i to %c2 step %c1 {
      memref.store %x, %m[%i, %j] : memref<2x3xf32>
    }
  }
  return
}

// -----
// scf.for
func.func @main(%x: f32, %t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%old = %t) -> tensor<4xf32> {
    %new = tensor.insert %x into %old[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----
// scf.while
func.func @main(%first: i8, %limit: i8) -> i8 {
  %c2 = arith.constant 2 : i8
  %r = scf.while (%i = %first) : (i8) -> i8 {
    %more = arith.cmpi slt, %i, %limit : i8
    scf.condition(%more) %i : i8
  } do {
^bb0(%j: i8):
    %next = arith.addi %j, %c2 : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// -----
// scf.index_switch
func.func @main(%i: index, %x: i32, %y: i32, %z: i32) -> i32 {
  %r = scf.index_switch %i -> i32
  case 1 {
    scf.yield %x : i32
  }
  case 2 {
    scf.yield %y : i32
  }
  default {
    scf.yield %z : i32
  }
  return %r : i32
}

// -----
// scf.execute_region
func.func @main(%x: i32, %y: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    %d = arith.subi %x, %y : i32
    scf.yield %d : i32
  }
  return %r : i32
}

// -----
// scf.parallel
func.func @main(%x: f32, %m: memref<2x3xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %n) step (%c1, %c1) {
    memref.store %x, %m[%i, %j] : memref<2x3xf32>
  }
  return
}

// -----
// scf.parallel
func.func @main(%low: index, %high: index, %first: index) -> index {
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%low) to (%high) step (%c1) init (%first) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %r : index
}

// -----
// scf.forall
func.func @main(%x: f32, %m: memref<2x3xf32>, %n: index) {
  scf.forall (%i, %j) in (2, %n) {
    memref.store %x, %m[%i, %j] : memref<2x3xf32>
  }
  return
}

// -----
// scf.forall
func.func @main(%part: tensor<2xf32>, %t: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
