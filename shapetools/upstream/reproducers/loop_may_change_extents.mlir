// kind: wrong-value
// upstream: not found
// call: [1, [4, 5]] -> [[4, 5]]
func.func @main(%n: index, %next: tensor<?xindex>) -> tensor<?xindex> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %empty = shape.const_shape [] : tensor<0xindex>
  %first = tensor.cast %empty : tensor<0xindex> to tensor<?xindex>
  %last = scf.for %i = %zero to %n step %one iter_args(%s = %first) -> tensor<?xindex> {
    scf.yield %next : tensor<?xindex>
  }
  return %last : tensor<?xindex>
}

// -----

// near miss
func.func @main(%n: index, %x: tensor<4xindex>) -> tensor<?xindex> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %first = tensor.cast %x : tensor<4xindex> to tensor<?xindex>
  %r = scf.for %i = %zero to %n step %one iter_args(%s = %first) -> tensor<?xindex> {
    %next = tensor.insert %i into %s[%i] : tensor<?xindex>
    scf.yield %next : tensor<?xindex>
  }
  return %r : tensor<?xindex>
}
