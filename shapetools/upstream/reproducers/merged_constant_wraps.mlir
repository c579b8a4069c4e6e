// kind: wrong-value
// upstream: reported in #140328
// call: [-100] -> [100]
func.func @main(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 100 : i8
  %once = arith.addi %x, %a overflow<nsw> : i8
  %r = arith.addi %once, %b overflow<nsw> : i8
  return %r : i8
}

// -----

// call: [-1] -> [-128]
func.func @main(%x: i8) -> i8 {
  %a = arith.constant 16 : i8
  %b = arith.constant 8 : i8
  %once = arith.muli %x, %a overflow<nsw> : i8
  %r = arith.muli %once, %b overflow<nsw> : i8
  return %r : i8
}

// -----

// call: [5] -> [3]
func.func @main(%x: i8) -> i8 {
  %a = arith.constant 3 : i8
  %b = arith.constant 1 : i8
  %once = arith.subi %x, %a overflow<nuw> : i8
  %r = arith.addi %once, %b overflow<nuw> : i8
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i8) -> i8 {
  %a = arith.constant -56 : i8
  %b = arith.constant 100 : i8
  %once = arith.addi %x, %a overflow<nuw> : i8
  %r = arith.addi %once, %b overflow<nuw> : i8
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i8) -> i8 {
  %a = arith.constant 16 : i8
  %b = arith.constant 32 : i8
  %once = arith.muli %x, %a overflow<nuw> : i8
  %r = arith.muli %once, %b overflow<nuw> : i8
  return %r : i8
}

// -----

// near miss
func.func @main(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 27 : i8
  %once = arith.addi %x, %a overflow<nsw> : i8
  %r = arith.addi %once, %b overflow<nsw> : i8
  return %r : i8
}
