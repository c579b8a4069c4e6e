// index.add index.sub index.mul index.and index.or index.xor index.maxs index.maxu index.mins index.minu
func.func @main(%x: index, %y: index) -> index {
  %r = index.add %x, %y
  return %r : index
}

// -----
// index.divs index.divu index.ceildivs index.ceildivu index.floordivs index.rems index.remu
func.func @main(%x: index, %y: index) -> index {
  %r = index.divs %x, %y
  return %r : index
}

// -----
// index.shl index.shrs index.shru
func.func @main(%x: index, %y: index) -> index {
  %r = index.shl %x, %y
  return %r : index
}

// -----
// index.cmp
func.func @main(%x: index, %y: index) -> i1 {
  %r = index.cmp eq(%x, %y)
  return %r : i1
}

// -----
// index.cmp
func.func @main(%x: index, %y: index) -> i1 {
  %r = index.cmp slt(%x, %y)
  return %r : i1
}

// -----
// index.cmp
func.func @main(%x: index, %y: index) -> i1 {
  %r = index.cmp uge(%x, %y)
  return %r : i1
}

// -----
// index.casts index.castu
func.func @main(%x: index) -> i8 {
  %r = index.casts %x : index to i8
  return %r : i8
}

// -----
// index.casts index.castu
func.func @main(%x: index) -> i64 {
  %r = index.casts %x : index to i64
  return %r : i64
}

// -----
// index.casts index.castu
func.func @main(%x: i32) -> index {
  %r = index.casts %x : i32 to index
  return %r : index
}

// -----
// index.constant
func.func @main(%x: index) -> index {
  %c = index.constant 2
  %r = index.add %x, %c
  return %r : index
}

// -----
// index.bool.constant
func.func @main() -> i1 {
  %r = index.bool.constant true
  return %r : i1
}

// -----
// index.sizeof
func.func @main() -> index {
  %r = index.sizeof
  return %r : index
}
