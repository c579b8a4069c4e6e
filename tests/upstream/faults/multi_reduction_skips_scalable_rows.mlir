// pass: func.func(lower-vector-multi-reduction)
// rule: TwoDimMultiReductionToElementWise
// fault: Combines the rows of a scalable dimension as if vscale were 1.
// kind: wrong-value
// upstream: reported in #224174
// refused: scalable
// call: [[[1, 2], [3, 4], [5, 6], [7, 8]], [11, 12]] -> [[27, 32]]
func.func @main(%a: vector<[2]x2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %a, %acc [0] : vector<[2]x2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}
