func.func @ceildivs_of_least() -> index {
  %n = index.constant -9223372036854775808
  %d = index.constant 4
  %r = index.ceildivs %n, %d
  return %r : index
}

// -----

func.func @ceildivs_rounds_up() -> index {
  %n = index.constant 9
  %d = index.constant 4
  %r = index.ceildivs %n, %d
  return %r : index
}

// -----

func.func @difference_is_zero(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %a, %b
  %r = index.cmp eq(%d, %zero)
  return %r : i1
}

// -----

func.func @zero_is_not_difference(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %a, %b
  %r = index.cmp ne(%zero, %d)
  return %r : i1
}

// -----

func.func @difference_is_negative(%a: index, %b: index) -> i1 {
  %zero = index.constant 0
  %d = index.sub %a, %b
  %r = index.cmp slt(%d, %zero)
  return %r : i1
}
