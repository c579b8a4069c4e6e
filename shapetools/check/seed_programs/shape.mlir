// shape.any shape.broadcast shape.meet shape.concat shape.max shape.min
func.func @main(%arg0: !shape.shape, %arg1: !shape.shape) -> !shape.shape {
  %0 = shape.any %arg0, %arg1 : !shape.shape, !shape.shape -> !shape.shape
  return %0 : !shape.shape
}

// -----
// shape.cstr_broadcastable shape.cstr_eq
func.func @main(%arg0: !shape.shape, %arg1: !shape.shape) -> !shape.witness {
  %0 = shape.cstr_broadcastable %arg0, %arg1 : !shape.shape, !shape.shape
  return %0 : !shape.witness
}

// -----
// shape.is_broadcastable shape.shape_eq
func.func @main(%arg0: !shape.shape, %arg1: !shape.shape) -> i1 {
  %0 = shape.is_broadcastable %arg0, %arg1 : !shape.shape, !shape.shape
  return %0 : i1
}

// -----
// shape.rank shape.num_elements
func.func @main(%arg0: !shape.shape) -> !shape.size {
  %0 = shape.rank %arg0 : !shape.shape -> !shape.size
  return %0 : !shape.size
}

// -----
// shape.get_extent
func.func @main(%arg0: !shape.shape, %arg1: index) -> !shape.size {
  %0 = shape.get_extent %arg0, %arg1 : !shape.shape, index -> !shape.size
  return %0 : !shape.size
}

// -----
// shape.split_at
func.func @main(%arg0: !shape.shape, %arg1: index) -> (!shape.shape, !shape.shape) {
  %head, %tail = "shape.split_at"(%arg0, %arg1) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  return %head, %tail : !shape.shape, !shape.shape
}

// -----
// shape.shape_of
func.func @main(%arg0: tensor<?x?xf32>) -> !shape.shape {
  %0 = shape.shape_of %arg0 : tensor<?x?xf32> -> !shape.shape
  return %0 : !shape.shape
}

// -----
// shape.to_extent_tensor
func.func @main(%arg0: !shape.shape) -> tensor<?xindex> {
  %0 = shape.to_extent_tensor %arg0 : !shape.shape -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.any shape.broadcast shape.meet shape.concat
func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>) -> tensor<?xindex> {
  %0 = shape.any %arg0, %arg1 : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.cstr_broadcastable shape.cstr_eq
func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>) -> !shape.witness {
  %0 = shape.cstr_broadcastable %arg0, %arg1 : tensor<?xindex>, tensor<?xindex>
  return %0 : !shape.witness
}

// -----
// shape.is_broadcastable shape.shape_eq
func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>) -> i1 {
  %0 = shape.is_broadcastable %arg0, %arg1 : tensor<?xindex>, tensor<?xindex>
  return %0 : i1
}

// -----
// shape.rank shape.num_elements
func.func @main(%arg0: tensor<?xindex>) -> index {
  %0 = shape.rank %arg0 : tensor<?xindex> -> index
  return %0 : index
}

// -----
// shape.get_extent
func.func @main(%arg0: tensor<?xindex>, %arg1: index) -> index {
  %0 = shape.get_extent %arg0, %arg1 : tensor<?xindex>, index -> index
  return %0 : index
}

// -----
// shape.split_at
func.func @main(%arg0: tensor<?xindex>, %arg1: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %head, %tail = "shape.split_at"(%arg0, %arg1) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %head, %tail : tensor<?xindex>, tensor<?xindex>
}

// -----
// shape.shape_of
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?xindex> {
  %0 = shape.shape_of %arg0 : tensor<?x?xf32> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.to_extent_tensor
func.func @main(%arg0: tensor<?xindex>) -> tensor<?xindex> {
  %0 = shape.to_extent_tensor %arg0 : tensor<?xindex> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.any shape.broadcast shape.meet
func.func @main(%arg0: tensor<2xindex>, %arg1: tensor<2xindex>) -> tensor<2xindex> {
  %0 = shape.any %arg0, %arg1 : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  return %0 : tensor<2xindex>
}

// -----
// shape.concat
func.func @main(%arg0: tensor<2xindex>, %arg1: tensor<2xindex>) -> tensor<?xindex> {
  %0 = shape.concat %arg0, %arg1 : tensor<2xindex>, tensor<2xindex> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.cstr_broadcastable shape.cstr_eq
func.func @main(%arg0: tensor<2xindex>, %arg1: tensor<2xindex>) -> !shape.witness {
  %0 = shape.cstr_broadcastable %arg0, %arg1 : tensor<2xindex>, tensor<2xindex>
  return %0 : !shape.witness
}

// -----
// shape.is_broadcastable shape.shape_eq
func.func @main(%arg0: tensor<2xindex>, %arg1: tensor<2xindex>) -> i1 {
  %0 = shape.is_broadcastable %arg0, %arg1 : tensor<2xindex>, tensor<2xindex>
  return %0 : i1
}

// -----
// shape.rank shape.num_elements
func.func @main(%arg0: tensor<2xindex>) -> index {
  %0 = shape.rank %arg0 : tensor<2xindex> -> index
  return %0 : index
}

// -----
// shape.get_extent
func.func @main(%arg0: tensor<2xindex>, %arg1: index) -> index {
  %0 = shape.get_extent %arg0, %arg1 : tensor<2xindex>, index -> index
  return %0 : index
}

// -----
// shape.split_at
func.func @main(%arg0: tensor<2xindex>, %arg1: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %head, %tail = "shape.split_at"(%arg0, %arg1) : (tensor<2xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %head, %tail : tensor<?xindex>, tensor<?xindex>
}

// -----
// shape.shape_of
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<2xindex> {
  %0 = shape.shape_of %arg0 : tensor<?x?xf32> -> tensor<2xindex>
  return %0 : tensor<2xindex>
}

// -----
// shape.to_extent_tensor
func.func @main(%arg0: tensor<2xindex>) -> tensor<?xindex> {
  %0 = shape.to_extent_tensor %arg0 : tensor<2xindex> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.add shape.mul shape.div shape.meet
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = shape.add %arg0, %arg1 : index, index -> index
  return %0 : index
}

// -----
// shape.from_extents
func.func @main(%arg0: index, %arg1: index) -> !shape.shape {
  %0 = shape.from_extents %arg0, %arg1 : index, index
  return %0 : !shape.shape
}

// -----
// shape.dim
func.func @main(%arg0: tensor<?x?xf32>, %arg1: index) -> index {
  %0 = shape.dim %arg0, %arg1 : tensor<?x?xf32>, index -> index
  return %0 : index
}

// -----
// shape.size_to_index
func.func @main(%arg0: index) -> index {
  %0 = shape.size_to_index %arg0 : index
  return %0 : index
}

// -----
// shape.add shape.mul shape.div shape.meet shape.max shape.min
func.func @main(%arg0: !shape.size, %arg1: !shape.size) -> !shape.size {
  %0 = shape.add %arg0, %arg1 : !shape.size, !shape.size -> !shape.size
  return %0 : !shape.size
}

// -----
// shape.from_extents
func.func @main(%arg0: !shape.size, %arg1: !shape.size) -> !shape.shape {
  %0 = shape.from_extents %arg0, %arg1 : !shape.size, !shape.size
  return %0 : !shape.shape
}

// -----
// shape.dim
func.func @main(%arg0: tensor<?x?xf32>, %arg1: !shape.size) -> !shape.size {
  %0 = shape.dim %arg0, %arg1 : tensor<?x?xf32>, !shape.size -> !shape.size
  return %0 : !shape.size
}

// -----
// shape.size_to_index
func.func @main(%arg0: !shape.size) -> index {
  %0 = shape.size_to_index %arg0 : !shape.size
  return %0 : index
}

// -----
// shape.shape_of
func.func @main(%arg0: tensor<*xf32>) -> tensor<?xindex> {
  %0 = shape.shape_of %arg0 : tensor<*xf32> -> tensor<?xindex>
  return %0 : tensor<?xindex>
}

// -----
// shape.shape_of shape.value_as_shape
func.func @main(%arg0: !shape.value_shape) -> !shape.shape {
  %0 = shape.shape_of %arg0 : !shape.value_shape -> !shape.shape
  return %0 : !shape.shape
}

// -----
// shape.value_as_shape
func.func @main(%arg0: tensor<?xindex>) -> !shape.shape {
  %0 = shape.value_as_shape %arg0 : tensor<?xindex> -> !shape.shape
  return %0 : !shape.shape
}

// -----
// shape.value_of
func.func @main(%arg0: !shape.value_shape) -> tensor<?x?xf32> {
  %0 = shape.value_of %arg0 : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----
// shape.with_shape
func.func @main(%arg0: tensor<?x?xf32>, %arg1: !shape.shape) -> !shape.value_shape {
  %0 = shape.with_shape %arg0, %arg1 : tensor<?x?xf32>, !shape.shape
  return %0 : !shape.value_shape
}

// -----
// shape.index_to_size
func.func @main(%arg0: index) -> !shape.size {
  %0 = shape.index_to_size %arg0
  return %0 : !shape.size
}

// -----
// shape.from_extent_tensor
func.func @main(%arg0: tensor<?xindex>) -> !shape.shape {
  %0 = shape.from_extent_tensor %arg0 : tensor<?xindex>
  return %0 : !shape.shape
}

// -----
// shape.assuming_all
func.func @main(%arg0: !shape.witness, %arg1: !shape.witness) -> !shape.witness {
  %0 = shape.assuming_all %arg0, %arg1
  return %0 : !shape.witness
}

// -----
// shape.cstr_require
func.func @main(%arg0: i1) -> !shape.witness {
  %0 = shape.cstr_require %arg0, "required"
  return %0 : !shape.witness
}

// -----
// shape.assuming
func.func @main(%arg0: !shape.witness, %arg1: tensor<?xindex>, %arg2: tensor<?xindex>) -> tensor<?xindex> {
  %0 = shape.assuming %arg0 -> (tensor<?xindex>) {
    %1 = shape.broadcast %arg1, %arg2 : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
    shape.assuming_yield %1 : tensor<?xindex>
  }
  return %0 : tensor<?xindex>
}

// -----
// shape.reduce
func.func @main(%arg0: tensor<?xindex>, %arg1: index) -> index {
  %0 = shape.reduce(%arg0, %arg1) : tensor<?xindex> -> index {
  ^bb0(%arg2: index, %arg3: index, %arg4: index):
    %1 = arith.addi %arg4, %arg3 : index
    shape.yield %1 : index
  }
  return %0 : index
}

// -----
// scf.for
func.func @main(%arg0: index, %arg1: !shape.shape) -> !shape.shape {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = shape.const_shape [2] : !shape.shape
  %1 = scf.for %arg2 = %c0 to %arg0 step %c1 iter_args(%arg3 = %0) -> (!shape.shape) {
    %2 = shape.concat %arg3, %arg1 : !shape.shape, !shape.shape -> !shape.shape
    scf.yield %2 : !shape.shape
  }
  return %1 : !shape.shape
}

// -----
// scf.if
func.func @main(%arg0: i1, %arg1: !shape.shape) -> !shape.size {
  %0 = scf.if %arg0 -> (!shape.size) {
    %1 = shape.rank %arg1 : !shape.shape -> !shape.size
    scf.yield %1 : !shape.size
  } else {
    %1 = ub.poison : !shape.size
    scf.yield %1 : !shape.size
  }
  return %0 : !shape.size
}

// -----
// shape.cstr_require
func.func @main(%arg0: i1, %arg1: i1, %arg2: i1) -> !shape.witness {
  %0 = shape.cstr_require %arg0, "required"
  %1 = shape.assuming %0 -> (!shape.witness) {
    %2 = shape.cstr_require %arg1, "required"
    shape.assuming_yield %2 : !shape.witness
  }
  return %1 : !shape.witness
}

// -----
// shape.cstr_eq
func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>, %arg2: tensor<?xindex>) -> !shape.witness {
  %0 = shape.cstr_eq %arg0, %arg2 : tensor<?xindex>, tensor<?xindex>
  %1 = shape.assuming %0 -> (!shape.witness) {
    %2 = shape.cstr_eq %arg1, %arg2 : tensor<?xindex>, tensor<?xindex>
    shape.assuming_yield %2 : !shape.witness
  }
  return %1 : !shape.witness
}

// -----
// shape.cstr_broadcastable
func.func @main(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>, %arg2: tensor<?xindex>) -> !shape.witness {
  %0 = shape.cstr_broadcastable %arg0, %arg2 : tensor<?xindex>, tensor<?xindex>
  %1 = shape.assuming %0 -> (!shape.witness) {
    %2 = shape.cstr_broadcastable %arg1, %arg2 : tensor<?xindex>, tensor<?xindex>
    shape.assuming_yield %2 : !shape.witness
  }
  return %1 : !shape.witness
}

// -----
// func.call_indirect
func.func @main(%arg0: !shape.shape) -> !shape.size {
  %f = constant @count : (!shape.shape) -> !shape.size
  %0 = call_indirect %f(%arg0) : (!shape.shape) -> !shape.size
  return %0 : !shape.size
}
func.func private @count(%arg0: !shape.shape) -> !shape.size {
  %0 = shape.num_elements %arg0 : !shape.shape -> !shape.size
  return %0 : !shape.size
}

// -----
// shape.shape_of
module attributes {shape.lib = @library} {
  func.func @main(%arg0: tensor<?xf32>) -> tensor<?xindex> {
    %0 = shape.shape_of %arg0 : tensor<?xf32> -> tensor<?xindex>
    return %0 : tensor<?xindex>
  }
  shape.function_library @library {
    func @same(%arg0: !shape.value_shape) -> !shape.shape {
      %0 = shape_of %arg0 : !shape.value_shape -> !shape.shape
      return %0 : !shape.shape
    }
  } mapping {arith.negf = @same}
}
