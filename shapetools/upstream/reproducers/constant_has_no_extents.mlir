// kind: crash
// upstream: fixed in #183931
func.func @main() -> !shape.shape {
  %p = ub.poison : !shape.shape
  %r = shape.concat %p, %p : !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}

// -----

func.func @main() -> !shape.shape {
  %p = ub.poison : !shape.shape
  %r = shape.broadcast %p, %p : !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}

// -----

func.func @main() -> !shape.size {
  %p = ub.poison : !shape.shape
  %r = shape.num_elements %p : !shape.shape -> !shape.size
  return %r : !shape.size
}

// -----

func.func @main() -> !shape.shape {
  %p = ub.poison : index
  %r = shape.from_extents %p : index
  return %r : !shape.shape
}

// -----

// near miss
func.func @main() -> !shape.shape {
  %p = shape.const_shape [2] : !shape.shape
  %r = shape.broadcast %p, %p : !shape.shape, !shape.shape -> !shape.shape
  return %r : !shape.shape
}
