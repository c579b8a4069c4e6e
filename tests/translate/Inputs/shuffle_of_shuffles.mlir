func.func @fires(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<3xf32> {
  %s = vector.shuffle %a, %b [0, 5, 2, 7] : vector<4xf32>, vector<4xf32>
  %r = vector.shuffle %s, %a [1, 2, 7] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}
func.func @declines(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<3xf32> {
  %s = vector.shuffle %a, %b [0, 5, 2, 7] : vector<4xf32>, vector<4xf32>
  %r = vector.shuffle %s, %c [1, 2, 7] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}
