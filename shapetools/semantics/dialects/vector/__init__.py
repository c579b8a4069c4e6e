"""The vector dialect. A scalable extent is `VSCALE` times what its type says."""

from shapetools.semantics.dialects.vector import (  # noqa: F401
    accesses,
    elements,
    masks,
    printing,
    reductions,
    transfers,
    type_cast,
)
