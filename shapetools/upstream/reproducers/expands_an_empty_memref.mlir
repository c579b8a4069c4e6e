// same cause as: expands_no_elements
// kind: wrong-value
// upstream: not found
// call: [{"shape": [0, 2]}, 5] -> [5]
func.func @main(%m: memref<0x?xf32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<0x?xf32> into memref<?xf32>
  %v = memref.expand_shape %flat [[0, 1]] output_shape [0, %n] : memref<?xf32> into memref<0x?xf32>
  %r = memref.dim %v, %c1 : memref<0x?xf32>
  return %r : index
}

// -----

// near miss
func.func @main(%m: memref<2x?xf32>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x?xf32> into memref<?xf32>
  %v = memref.expand_shape %flat [[0, 1]] output_shape [2, %n] : memref<?xf32> into memref<2x?xf32>
  %r = memref.dim %v, %c1 : memref<2x?xf32>
  return %r : index
}
