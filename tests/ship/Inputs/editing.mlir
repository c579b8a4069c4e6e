// RUN: false
// CHECK: nothing of the kind
func.func @negate(%x: f32) -> (f32, f32) {
  %a = arith.negf %x {note = "RUN: false"} : f32
  %b = arith.negf %a : f32
  %two = arith.constant 2.0 : f32
  %c = math.powf %b, %two : f32
  return %a, %c : f32, f32
}

// -----

func.func @integers(%x: i8, %y: i32) -> (i32, i32, i32, i1) {
  %zero = arith.constant 0 : i32
  %a = arith.extsi %x : i8 to i16
  %b = arith.extsi %a : i16 to i32
  %low, %high = arith.mului_extended %y, %zero : i32
  %c = arith.maxsi %zero, %b : i32
  %d = arith.minui %c, %y : i32
  %e = arith.cmpi ugt, %d, %y : i32
  return %low, %high, %d, %e : i32, i32, i32, i1
}

// -----

func.func @empty(%n: index) -> (tensor<4xf32>, vector<2xi8>) {
  %any = tensor.empty(%n) : tensor<?xf32>
  %four = tensor.cast %any : tensor<?xf32> to tensor<4xf32>
  return %four, %four : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @empty(%n: index) -> tensor<4xf32> {
  %any = tensor.empty(%n) : tensor<?xf32>
  %four = tensor.cast %any : tensor<?xf32> to tensor<4xf32>
  return %four : tensor<4xf32>
}

// -----

func.func @constants(%c: i1) -> i8 {
  %outer = arith.constant 3 : i8
  %wide = arith.constant 3 : i16
  %inner = index.constant 3
  %same = arith.constant 3 : index
  %sum = arith.addi %inner, %same : index
  %r = arith.index_cast %sum : index to i8
  return %r : i8
}
