func.func @main(%m: memref<?x?xi32>, %rows: index, %columns: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %rows step %c1 iter_args(%total = %x, %same = %x) -> (i32, i32) {
    %row = scf.for %j = %c0 to %columns step %c1 iter_args(%sum = %total) -> i32 {
      %element = memref.load %m[%i, %j] : memref<?x?xi32>
      %next = arith.addi %sum, %element : i32
      scf.yield %next : i32
    }
    scf.yield %row, %same : i32, i32
  }
  return %r#0 : i32
}
