// Loaded conversion patterns join the lowering, and the greedy passes leave them out.
// RUN: shapetools opt %s --allow-unregistered-dialect --load %S/Inputs/own_op.py --shape-canonicalize --apply-patterns --shape-lower --why lower_use --pattern-statistics 2>&1 | FileCheck %s

// CHECK-DAG: lower_use on 'my.use' applied
// CHECK-DAG: call @use(%arg0, %arg1)
// CHECK-DAG: lower_use 1 1
func.func private @use(tensor<?xindex>, i1)
func.func @own_op(%s: !shape.shape) {
  "my.use"(%s) : (!shape.shape) -> ()
  return
}
