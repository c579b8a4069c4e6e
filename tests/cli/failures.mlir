// DEFINE: %{opt} = shapetools opt %s --load %S/Inputs/faulty.py --apply-patterns

func.func @f(%a: i32, %b: i32) -> i32 {
  // expected-error @below {{pattern 'wrong_type' on 'arith.addi': the replacement is index}}
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// RUN: %{opt} --only wrong_type --verify-diagnostics
// RUN: not %{opt} --only wrong_type 2>&1 | FileCheck %s --check-prefix TYPE --implicit-check-not Traceback
//      TYPE: failures.mlir:5:10: error: pattern 'wrong_type' on 'arith.addi': the replacement is index, but result 0 of 'arith.addi' is i32
// TYPE-NEXT: %sum = arith.addi %a, %b : i32
// TYPE-NEXT: ^
// TYPE-NEXT: faulty.py:10: note: pattern 'wrong_type' is defined here

// RUN: not %{opt} --only raises 2>&1 | FileCheck %s --check-prefix RAISES
//      RAISES: error: pattern 'raises' on 'arith.addi': raised KeyError: 'missing'
//      RAISES: Traceback
// RAISES-NEXT: faulty.py", line 17, in raises

// RUN: not %{opt} --only edits_the_user --verify-rewrites 2>&1 | FileCheck %s --check-prefix BYPASS
// BYPASS: error: pattern 'edits_the_user' on 'arith.addi': it changed 'func.return' at {{.*}}:6:3 behind the rewriter's back

// RUN: not --crash %{opt} --only hits_an_assertion 2>&1 | FileCheck %s --check-prefix DIES
//      DIES: faulty.py", line 27 in hits_an_assertion
//      DIES: died in pattern 'hits_an_assertion' ({{.*}}faulty.py:25) on 'arith.addi' at {{.*}}failures.mlir:5:10
// DIES-NEXT: called in pass 'apply-patterns'

// RUN: not --crash shapetools opt %S/../cases/canon_shape_of_static_to_shape_type.mlir --canonicalize 2>&1 | FileCheck %s --check-prefix STOCK
// STOCK: died in pass 'canonicalize' (upstream's C++) on 'builtin.module'

// RUN: not shapetools opt %S/../cases/canon_shape_of_reshape_i32_static_to_dynamic.mlir --canonicalize --verify-rewrites 2>&1 | FileCheck %s --check-prefix BLAME
// BLAME: error: upstream's 'ShapeOfFromReshape' on 'shape.shape_of': the IR no longer verifies

// RUN: not shapetools opt %s --load %S/Inputs/faulty.py --failing-pass 2>&1 | FileCheck %s --check-prefix PASS
//      PASS: error: pass 'failing-pass' on 'builtin.module': raised ValueError: boom
//      PASS: Traceback
// PASS-NEXT: faulty.py", line 45, in failing_pass

// RUN: not shapetools opt %s --load %S/Inputs/faulty.py --erasing-pass 2>&1 | FileCheck %s --check-prefix ERASED
// ERASED: error: pass 'erasing-pass' on 'func.func': a pass may not erase the op that it runs on
// ERASED: faulty.py:50: note: it went wrong here

// RUN: echo "p op.operation.name" > %t && echo continue >> %t
// RUN: %{opt} --only pauses < %t | FileCheck %s --check-prefix PDB
// PDB: (Pdb) 'arith.addi'
// PDB: return %arg0
