func.func @main(%rows: index, %step: index) -> tensor<?x?xindex> {
  %c3 = arith.constant 3 : index
  %r = tensor.generate %rows, %c3 {
  ^bb0(%i: index, %j: index):
    %start = arith.muli %i, %step : index
    %at = arith.addi %start, %j : index
    tensor.yield %at : index
  } : tensor<?x?xindex>
  return %r : tensor<?x?xindex>
}
