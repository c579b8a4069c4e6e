// kind: crash
// upstream: fixed in #224076
// call: [false] -> [0]
memref.global "private" constant @table : memref<3xi32> = dense<[5, 6, 7]>
func.func @main(%c: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %table = memref.get_global @table : memref<3xi32>
  %r = scf.if %c -> i32 {
    %x = affine.load %table[3] : memref<3xi32>
    scf.yield %x : i32
  } else {
    scf.yield %zero : i32
  }
  return %r : i32
}

// -----

// near miss
memref.global "private" constant @table : memref<3xi32> = dense<[5, 6, 7]>
func.func @main(%c: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %table = memref.get_global @table : memref<3xi32>
  %r = scf.if %c -> i32 {
    %x = affine.load %table[2] : memref<3xi32>
    scf.yield %x : i32
  } else {
    scf.yield %zero : i32
  }
  return %r : i32
}
