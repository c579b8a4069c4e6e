"""The rules of the `.pdll` files here, loaded from the PDL that `ci/compile-pdll` generates."""

import functools
from pathlib import Path

import shapetools.pdl
from shapetools import PatternSet, load_pdl


@functools.cache
def rules_in(name: str) -> PatternSet:
    return load_pdl(Path(__file__).with_name("compiled") / f"{name}.mlir", natives=shapetools.pdl)
