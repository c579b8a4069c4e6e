// DEFINE: %{opt} = shapetools opt %s --load %S/Inputs/rules.py
// DEFINE: %{log} = %{opt} -o /dev/null

func.func @f(%a: i32, %b: i32) -> i32 {
  %two = arith.constant 2 : i32
  %doubled = arith.muli %a, %two : i32
  %product = arith.muli %doubled, %b : i32
  %up = arith.addi %product, %two : i32
  %again = arith.addi %up, %two : i32
  %mixed = arith.xori %again, %a : i32
  return %mixed : i32
}

// RUN: %{log} --shape-canonicalize --trace 2>&1 | FileCheck %s --check-prefix TRACE --match-full-lines
//      TRACE: [1] times_two on 'arith.muli' at {{.*}}debugging.mlir:6:14
// TRACE-NEXT: + %[[NEW:.+]] = arith.addi %arg0, %arg0 : i32
// TRACE-NEXT: - %0 = arith.muli %arg0, %c2_i32 : i32
// TRACE-NEXT: - %1 = arith.muli %0, %arg1 : i32
// TRACE-NEXT: + %1 = arith.muli %[[NEW]], %arg1 : i32
// TRACE-NEXT: [2] AddIAddConstant on 'arith.addi' at {{.*}}debugging.mlir:9:12

// RUN: %{log} --canonicalize --trace 2>&1 | FileCheck %s --check-prefix STOCK
// STOCK: [1] AddIAddConstant on 'arith.addi'
// STOCK: - %3 = arith.addi %2, %c2_i32

// RUN: %{log} --apply-patterns --why times_two --why=known_rank 2>&1 | FileCheck %s --check-prefix WHY
//      WHY: debugging.mlir:6:14: times_two on 'arith.muli' applied
// WHY-NEXT: debugging.mlir:7:14: times_two on 'arith.muli' declined: the factor is not 2
// WHY-NEXT: known_rank was never tried

// RUN: %{log} --shape-canonicalize --pattern-statistics 2>&1 | FileCheck %s --check-prefix COUNTS
//     COUNTS: pattern tried applied time (ms)
// COUNTS-DAG: times_two {{[2-9]}} 1 {{[0-9]+\.[0-9]+}}
// COUNTS-DAG: AddIAddConstant {{[0-9]+}} 1

// RUN: %{opt} --apply-patterns --only xor_to_or | FileCheck %s --check-prefix ONLY
// RUN: %{opt} --apply-patterns --disable-pattern times_two | FileCheck %s --check-prefix ONLY
// RUN: %{opt} --apply-patterns=disable-patterns=times_two | FileCheck %s --check-prefix ONLY
// ONLY: arith.muli %arg0, %c2_i32
// ONLY: arith.ori

// RUN: %{opt} --shape-canonicalize --canonicalize --stop-after 1 | FileCheck %s --check-prefix STOP
//         STOP: arith.addi %arg0, %arg0
// STOP-COUNT-2: arith.addi %{{.+}}, %c2_i32
//    STOP-NEXT: arith.xori

// RUN: %{opt} --list-patterns | FileCheck %s --check-prefix LIST --match-full-lines
// LIST: times_two
// LIST: ShapeOfFromReshape
// LIST: fold<arith.addi>

// RUN: %{opt} --help | FileCheck %s --check-prefix HELP
//      HELP: --canonicalize
//      HELP: --count-blocks - Remark on the number of blocks.
// HELP-NEXT:   --at-least[=<int>] - Say nothing of fewer blocks (default: 0)
//      HELP: --shape-canonicalize
//      HELP: --trace
