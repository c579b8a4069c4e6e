// RUN: shapetools opt %s --load %S/complex_to_pairs.py --complex-to-pairs | FileCheck %s
// RUN: shapetools opt %s --load %S/complex_to_pairs.py --complex-to-pairs=rollback=false | FileCheck %s

// CHECK-LABEL: func private @square
//  CHECK-SAME:     (%[[RE:.+]]: f32 {my.unit = "V"}, %[[IM:.+]]: f32 {my.unit = "V"}) -> (f32, f32)
//       CHECK:   %[[NEW_RE:.+]] = arith.subf
//       CHECK:   %[[NEW_IM:.+]] = arith.addf
//  CHECK-NEXT:   return %[[NEW_RE]], %[[NEW_IM]]
func.func private @square(%z: complex<f32> {my.unit = "V"}) -> complex<f32> {
  %square = complex.mul %z, %z : complex<f32>
  return %square : complex<f32>
}

// CHECK-LABEL: func @mandelbrot
//  CHECK-SAME:     (%[[X:.+]]: f32, %[[Y:.+]]: f32, %{{.+}}: index) -> f32
//       CHECK:   %[[LAST:.+]]:2 = scf.for {{.+}} iter_args(%[[RE:.+]] = %[[X]], %[[IM:.+]] = %[[Y]])
//  CHECK-NEXT:     %[[SQUARE:.+]]:2 = func.call @square(%[[RE]], %[[IM]])
//  CHECK-NEXT:     %[[NEXT_RE:.+]] = arith.addf %[[SQUARE]]#0, %[[X]]
//  CHECK-NEXT:     %[[NEXT_IM:.+]] = arith.addf %[[SQUARE]]#1, %[[Y]]
//  CHECK-NEXT:     scf.yield %[[NEXT_RE]], %[[NEXT_IM]]
//       CHECK:   return %[[LAST]]#1
func.func @mandelbrot(%x: f32, %y: f32, %steps: index) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %c = complex.create %x, %y : complex<f32>
  %last = scf.for %step = %zero to %steps step %one iter_args(%z = %c) -> complex<f32> {
    %square = func.call @square(%z) : (complex<f32>) -> complex<f32>
    %next = complex.add %square, %c : complex<f32>
    scf.yield %next : complex<f32>
  }
  %imaginary = complex.im %last : complex<f32>
  return %imaginary : f32
}

// CHECK-LABEL: func @op_without_a_pattern
//  CHECK-NEXT:   %[[Z:.+]] = complex.create %arg0, %arg1
//  CHECK-NEXT:   %[[EXP:.+]] = complex.exp %[[Z]]
//  CHECK-NEXT:   %[[RE:.+]] = complex.re %[[EXP]]
//  CHECK-NEXT:   %[[IM:.+]] = complex.im %[[EXP]]
//  CHECK-NEXT:   return %[[RE]], %[[IM]] : f64, f64
func.func @op_without_a_pattern(%z: complex<f64>) -> complex<f64> {
  %exp = complex.exp %z : complex<f64>
  return %exp : complex<f64>
}
