"""StableHLO and CHLO: their ops, shape rules and simplifications, written from the specification.

This package is imported when an input or a pattern first names either dialect.
"""

from shapetools.patterns.canonicalize import FOR_OTHER_DIALECTS
from shapetools.patterns.stablehlo import (  # noqa: F401  They describe ops, or register passes.
    canonicalize,
    checks,
    chlo,
    contractions,
    control,
    data_movement,
    dialects,
    element_types,
    elementwise,
    lowering,
    preparation,
)

for _dialect in dialects.ALL:
    _dialect.load()
FOR_OTHER_DIALECTS[data_movement.DynamicReshapeOp.OPERATION_NAME] = canonicalize.RULES
