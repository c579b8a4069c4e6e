// pass: func.func(affine-loop-fusion)
// fault: It keeps a producer that updates its buffer in place, and repeats the update in the consumer.
// kind: wrong-value
// upstream: reported in #210490
// call: [[1, 2, 3, 4], [0, 0], 10] -> [12]
func.func @main(%a: memref<4xi32>, %b: memref<2xi32>, %x: i32) -> i32 {
  affine.for %i = 0 to 4 {
    %old = affine.load %a[%i] : memref<4xi32>
    %new = arith.addi %old, %x : i32
    affine.store %new, %a[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 2 {
    %y = affine.load %a[%i] : memref<4xi32>
    affine.store %y, %b[%i] : memref<2xi32>
  }
  %r = affine.load %b[1] : memref<2xi32>
  return %r : i32
}
