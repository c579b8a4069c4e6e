"""The llvm dialect without pointers. An op means what LLVM's language reference says."""

from shapetools.semantics.dialects.llvm import (  # noqa: F401
    aggregates,
    constants,
    control_flow,
    numbers,
    vectors,
)
