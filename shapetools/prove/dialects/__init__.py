"""The symbolic meaning of each op. It mirrors `semantics/dialects`, and is tested against that."""

from shapetools.prove.dialects import (  # noqa: F401
    affine,
    control,
    floats,
    integers,
    linalg,
    shape,
    tensor,
)
