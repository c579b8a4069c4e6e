func.func @address(%i: index, %j: index) -> index {
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %r = affine.apply affine_map<(d0, d1)[s0, s1] -> (d0 + d1 * s0 + s1 floordiv 2)>(%c3, %i)[%c4, %j]
  return %r : index
}

func.func @no_constant(%i: index, %j: index) -> index {
  %r = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%i)[%j]
  return %r : index
}
