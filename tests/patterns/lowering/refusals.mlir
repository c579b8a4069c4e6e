// RUN: shapetools opt %s --split-input-file --allow-unregistered-dialect --shape-lower --verify-diagnostics

func.func @unknown_user(%s: !shape.shape) {
  // expected-error @+1 {{'my.use' : (!shape.shape) -> () has the illegal type !shape.shape}}
  "my.use"(%s) : (!shape.shape) -> ()
  return
}

// -----

// expected-error @+1 {{'my.region' has the illegal type !shape.size}}
"my.region"() ({ ^bb0(%unused: !shape.size): }) : () -> ()

// -----

// expected-error @+1 {{'my.global' fails its rule for legality}}
"my.global"() {type = !shape.size} : () -> ()

// -----

// expected-error @+1 {{tensor<2x!shape.size> cannot be lowered}}
func.func private @nested(tensor<2x!shape.size>)

// -----

func.func @memref_behind_a_call(%pair: !shape.value_shape) -> memref<?xf32> {
  // expected-error @+1 {{'shape.value_of' : (!shape.value_shape) -> (memref<?xf32>) is marked illegal}}
  %value = shape.value_of %pair : memref<?xf32>
  return %value : memref<?xf32>
}

// -----

func.func @nothing_to_print_with(%size: !shape.size) -> !shape.size {
  // expected-warning @+1 {{prints nothing}}
  %same = "shape.debug_print"(%size) : (!shape.size) -> !shape.size
  return %same : !shape.size
}
