func.func @slice_of_rows(%x: vector<2x1xi32>) -> vector<1x3xi32> {
  %wide = vector.broadcast %x : vector<2x1xi32> to vector<2x3xi32>
  %r = vector.extract_strided_slice %wide {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return %r : vector<1x3xi32>
}

// -----

func.func @slice_of_repeats(%x: vector<3xi32>) -> vector<2x3xi32> {
  %wide = vector.broadcast %x : vector<3xi32> to vector<4x3xi32>
  %r = vector.extract_strided_slice %wide {offsets = [1], sizes = [2], strides = [1]} : vector<4x3xi32> to vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// -----

func.func @cast_of_splat(%x: i32) -> vector<6xi32> {
  %wide = vector.broadcast %x : i32 to vector<2x3xi32>
  %r = vector.shape_cast %wide : vector<2x3xi32> to vector<6xi32>
  return %r : vector<6xi32>
}

// -----

func.func @cast_of_added_axis(%x: vector<6xi32>) -> vector<2x3xi32> {
  %wide = vector.broadcast %x : vector<6xi32> to vector<1x6xi32>
  %r = vector.shape_cast %wide : vector<1x6xi32> to vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// -----

func.func @cast_splits_repeats(%x: vector<3xi32>) -> vector<2x2x3xi32> {
  %wide = vector.broadcast %x : vector<3xi32> to vector<4x3xi32>
  %r = vector.shape_cast %wide : vector<4x3xi32> to vector<2x2x3xi32>
  return %r : vector<2x2x3xi32>
}

// -----

func.func @cast_moves_lanes(%x: vector<2x1xi32>) -> vector<3x2x2xi32> {
  %wide = vector.broadcast %x : vector<2x1xi32> to vector<2x2x3xi32>
  %r = vector.shape_cast %wide : vector<2x2x3xi32> to vector<3x2x2xi32>
  return %r : vector<3x2x2xi32>
}
