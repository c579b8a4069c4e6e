func.func @div_rounds_down() -> index {
  %a = arith.constant -1 : index
  %b = arith.constant 2 : index
  %r = shape.div %a, %b : index, index -> index
  return %r : index
}

// -----

func.func @equal_but_for_encoding() -> i1 {
  %a = arith.constant dense<[2, 3]> : tensor<2xindex>
  %b = arith.constant dense<[2, 3]> : tensor<2xindex, "other">
  %r = shape.shape_eq %a, %b : tensor<2xindex>, tensor<2xindex, "other">
  return %r : i1
}
