func.func @add_add_wraps(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 100 : i8
  %t = arith.addi %x, %a overflow<nsw, nuw> : i8
  %r = arith.addi %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_add(%x: i8) -> i8 {
  %a = arith.constant 7 : i8
  %b = arith.constant 3 : i8
  %t = arith.subi %x, %a overflow<nsw, nuw> : i8
  %r = arith.addi %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_from_add(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 100 : i8
  %t = arith.subi %a, %x overflow<nsw, nuw> : i8
  %r = arith.addi %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_sub_wraps(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 100 : i8
  %t = arith.subi %x, %a overflow<nsw, nuw> : i8
  %r = arith.subi %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_from_sub(%x: i8) -> i8 {
  %a = arith.constant 9 : i8
  %b = arith.constant 4 : i8
  %t = arith.subi %a, %x overflow<nsw, nuw> : i8
  %r = arith.subi %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_of_add(%x: i8) -> i8 {
  %a = arith.constant -100 : i8
  %b = arith.constant 100 : i8
  %t = arith.addi %x, %a overflow<nsw> : i8
  %r = arith.subi %b, %t overflow<nsw> : i8
  return %r : i8
}

// -----

func.func @sub_of_sub(%x: i8) -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.constant 100 : i8
  %t = arith.subi %x, %a overflow<nsw, nuw> : i8
  %r = arith.subi %b, %t overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @sub_of_sub_from(%x: i8) -> i8 {
  %a = arith.constant 9 : i8
  %b = arith.constant 4 : i8
  %t = arith.subi %a, %x overflow<nsw, nuw> : i8
  %r = arith.subi %b, %t overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @mul_mul_wraps(%x: i8) -> i8 {
  %a = arith.constant 2 : i8
  %b = arith.constant 64 : i8
  %t = arith.muli %x, %a overflow<nsw, nuw> : i8
  %r = arith.muli %t, %b overflow<nsw, nuw> : i8
  return %r : i8
}

// -----

func.func @index_cast_through_i64(%n: index) -> index {
  %t = arith.index_cast %n : index to i64
  %r = arith.index_cast %t : i64 to index
  return %r : index
}

// -----

func.func @index_cast_through_i8(%n: index) -> index {
  %t = arith.index_cast %n : index to i8
  %r = arith.index_cast %t : i8 to index
  return %r : index
}

// -----

func.func @index_castui_through_i64(%n: index) -> index {
  %t = arith.index_castui %n : index to i64
  %r = arith.index_castui %t : i64 to index
  return %r : index
}

// -----

func.func @index_castui_through_i8(%n: index) -> index {
  %t = arith.index_castui %n : index to i8
  %r = arith.index_castui %t : i8 to index
  return %r : index
}

// -----

func.func @high_half(%x: i16) -> i8 {
  %eight = arith.constant 8 : i16
  %t = arith.shrsi %x, %eight : i16
  %r = arith.trunci %t overflow<nsw> : i16 to i8
  return %r : i8
}

// -----

func.func @extended_product_of_i16(%x: i16) -> (i16, i16) {
  %one = arith.constant 1 : i16
  %low, %high = arith.mulsi_extended %x, %one : i16
  return %low, %high : i16, i16
}

// -----

func.func @extended_product_of_index(%x: index) -> (index, index) {
  %one = arith.constant 1 : index
  %low, %high = arith.mulsi_extended %x, %one : index
  return %low, %high : index, index
}

// -----

func.func @two_truncations(%x: i32) -> i8 {
  %t = arith.trunci %x : i32 to i16
  %r = arith.trunci %t overflow<nuw> : i16 to i8
  return %r : i8
}

// -----

func.func @truncated_extension(%x: i16) -> i8 {
  %t = arith.extsi %x : i16 to i32
  %r = arith.trunci %t : i32 to i8
  return %r : i8
}

// -----

func.func @undone_extension(%x: i16) -> i16 {
  %t = arith.extui %x : i16 to i32
  %r = arith.trunci %t : i32 to i16
  return %r : i16
}

// -----

func.func @truncated_constant() -> i8 {
  %t = arith.constant 300 : i32
  %r = arith.trunci %t : i32 to i8
  return %r : i8
}
