"""What each op means, from its documentation. Importing a dialect's file registers its ops."""

from shapetools.semantics.dialects import (  # noqa: F401
    affine,
    arith,
    bufferization,
    builtin,
    cf,
    complex,
    func,
    gpu,
    index,
    linalg,
    llvm,
    math,
    memref,
    scf,
    shape,
    tensor,
    tosa,
    vector,
)
