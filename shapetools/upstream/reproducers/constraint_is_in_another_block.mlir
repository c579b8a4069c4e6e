// kind: wrong-value
// upstream: not found
// call: [[2], [3], [1], false] -> "error"
func.func @main(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>, %taken: i1) {
  %weaker = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  scf.if %taken {
    %stronger = shape.cstr_broadcastable %a, %b, %c : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
    %both = shape.assuming_all %weaker, %stronger
    shape.assuming %both {
      cf.assert %taken, "unreachable"
    }
  }
  return
}

// -----

// near miss
func.func @main(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>) -> !shape.witness {
  %weaker = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  %stronger = shape.cstr_broadcastable %a, %b, %c
      : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
  %r = shape.assuming_all %weaker, %stronger
  return %r : !shape.witness
}
