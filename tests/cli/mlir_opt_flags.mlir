// Whatever the flags, the output is that of mlir-opt.
// DEFINE: %{flags} =
// DEFINE: %{same} = mlir-opt %s %{flags} > %t.stock 2>&1 && shapetools opt %s %{flags} > %t.ours 2>&1 && diff %t.stock %t.ours

// REDEFINE: %{flags} = -allow-unregistered-dialect
// RUN: %{same}
// REDEFINE: %{flags} = --allow-unregistered-dialect -split-input-file -canonicalize="top-down=0 max-iterations=2" --cse
// RUN: %{same}
// REDEFINE: %{flags} = -allow-unregistered-dialect -mlir-print-op-generic --mlir-print-debuginfo --mlir-print-local-scope
// RUN: %{same}
// REDEFINE: %{flags} = -allow-unregistered-dialect -p "builtin.module(func.func(cse))" --mlir-print-ir-after-all --mlir-disable-threading
// RUN: %{same}

// RUN: shapetools opt -allow-unregistered-dialect --emit-bytecode < %s | shapetools opt - -allow-unregistered-dialect --shape-canonicalize -o %t.out --mlir-timing 2>&1 | FileCheck %s --check-prefix TIMING
// RUN: FileCheck %s --input-file %t.out
// TIMING: shape-canonicalize

// RUN: shapetools opt %s -allow-unregistered-dialect --split-input-file --verify-diagnostics --load %S/Inputs/rules.py -count-blocks=at-least=2 -o /dev/null
// RUN: not shapetools opt %s -allow-unregistered-dialect --split-input-file --verify-diagnostics --load %S/Inputs/rules.py -count-blocks -o /dev/null

// CHECK-LABEL: func @first
//  CHECK-NEXT:   return %arg0
func.func @first(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %a, %zero : i32
  return %sum : i32
}

// -----

// CHECK-LABEL: func @second
// expected-remark @below {{2 block(s)}}
func.func @second() {
  "my.branch"()[^next] : () -> ()
^next:
  return
}
