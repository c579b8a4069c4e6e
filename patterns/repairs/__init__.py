"""Upstream's faulty rules, repaired. Each takes the place of upstream's wherever it is loaded."""

from shapetools import PatternSet
from shapetools.patterns.repairs import arith, index, linalg, memref, shape, tensor, tosa, vector

RULES = PatternSet(
    arith.RULES,
    index.RULES,
    linalg.RULES,
    memref.RULES,
    shape.RULES,
    tensor.RULES,
    tosa.RULES,
    vector.RULES,
)
