// kind: crash, on an absurd program
// upstream: not found
// call: [] -> "undefined"
func.func @main() -> tensor<?xindex> {
  %r = "shape.broadcast"() : () -> tensor<?xindex>
  return %r : tensor<?xindex>
}

// -----

// near miss
func.func @main(%a: !shape.shape) -> !shape.shape {
  %r = shape.broadcast %a : !shape.shape -> !shape.shape
  return %r : !shape.shape
}
