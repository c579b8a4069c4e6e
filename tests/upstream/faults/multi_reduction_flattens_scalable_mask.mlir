// pass: func.func(lower-vector-multi-reduction)
// rule: ReduceMultiDimReductionRank
// fault: Casts a scalable mask to a fixed shape.
// kind: invalid-ir
// upstream: not found
// refused: scalable
// call: [[[1, 2, 3, 4], [5, 6, 7, 8]], 11, [[true, false, false, true], [true, true, false, false]]] -> [27]
func.func @main(%a: vector<2x[2]xi32>, %acc: i32, %mask: vector<2x[2]xi1>) -> i32 {
  %r = vector.mask %mask { vector.multi_reduction <add>, %a, %acc [0, 1] : vector<2x[2]xi32> to i32 } : vector<2x[2]xi1> -> i32
  return %r : i32
}
