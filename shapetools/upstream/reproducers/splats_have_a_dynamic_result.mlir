// kind: crash
// upstream: fixed in #188188
// call: [] -> [[2, 2]]
func.func @main() -> tensor<?xi32> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.intdiv %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

func.func @main() -> tensor<?xi32> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.add %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

func.func @main() -> tensor<?xi32> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.sub %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

func.func @main() -> tensor<?xi1> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.equal %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi1>
  return %r : tensor<?xi1>
}

// -----

func.func @main() -> tensor<?xi1> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.greater %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi1>
  return %r : tensor<?xi1>
}

// -----

func.func @main() -> tensor<?xi1> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.greater_equal %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<?xi1>
  return %r : tensor<?xi1>
}

// -----

func.func @main() -> tensor<?xi32> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %a, %b, %shift : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

func.func @main() -> tensor<?xf32> {
  %a = "tosa.const"() {values = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.reciprocal %a : (tensor<2xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

func.func @main() -> tensor<?xi32> {
  %a = "tosa.const"() {values = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.cast %a : (tensor<2xf32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// near miss
func.func @main() -> tensor<2xi32> {
  %a = "tosa.const"() {values = dense<12> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "tosa.const"() {values = dense<5> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = tosa.intdiv %a, %b : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
