// kind: wrong-value
// upstream: not found
// call: [120, 0, 7] -> [7]
func.func @main(%x: i8, %y: i8, %m: memref<i8>) -> i8 {
  %limit = arith.constant 100 : i8
  %fits = arith.cmpi slt, %x, %limit : i8
  %step = arith.constant 20 : i8
  %sum = arith.addi %x, %step overflow<nsw> : i8
  %inner = arith.cmpi slt, %sum, %y : i8
  scf.if %fits {
    scf.if %inner {
      memref.store %x, %m[] : memref<i8>
    }
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i8, %y: i8, %m: memref<i8>) -> i8 {
  %limit = arith.constant 100 : i8
  %fits = arith.cmpi slt, %x, %limit : i8
  %zero = arith.constant 0 : i8
  %inner = arith.cmpi sgt, %x, %zero : i8
  scf.if %fits {
    scf.if %inner {
      memref.store %x, %m[] : memref<i8>
    }
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i8, %y: i8, %m: memref<i8>) -> i8 {
  %limit = arith.constant 100 : i8
  %fits = arith.cmpi slt, %x, %limit : i8
  %frozen = llvm.freeze %y : i8
  %inner = arith.cmpi sgt, %x, %frozen : i8
  scf.if %fits {
    scf.if %inner {
      memref.store %x, %m[] : memref<i8>
    }
  }
  %r = memref.load %m[] : memref<i8>
  return %r : i8
}

// -----

// near miss
func.func @main(%c: i1, %n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %inner = arith.cmpi slt, %next, %n : index
    scf.if %c {
      scf.if %inner {
        memref.store %i, %m[%next] : memref<?xindex>
      }
    }
  }
  return
}
