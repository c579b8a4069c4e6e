"""The symbolic shape analysis, behind `shapes_at` and `--print-shapes`.

From the bottom up:
- `sources`, `terms`, `conditions`, `operations`: symbolic integers, and predicates on them.
- `prover`, with `inequalities` and `samples`: what follows from a set of conditions.
- `lattice`, `evaluator`, `rules/`: the `LatticeValue` of each SSA value, computed on demand.
- `facts`: the conditions of the run-time checks that dominate an op.
- `analysis`: holds those two, and invalidates their results when the IR is rewritten.
- `program_point`, `shapes`: the queries at one op. `representatives` builds IR for an extent.
- `annotations`: prints IR with the results in comments.
"""
