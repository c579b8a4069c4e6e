"""The tosa dialect, after the TOSA 1.0 specification.

What fails a REQUIRE or an ERROR_IF of the specification is undefined. The dialect allows more
element types than the specification does; the same formulas apply to those.
"""

from shapetools.semantics.dialects.tosa import (  # noqa: F401
    control,
    layout,
    pointwise,
    quantization,
    reductions,
    shapes,
    windows,
)
