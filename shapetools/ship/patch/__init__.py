"""Writes translated rules into upstream's sources, as a patch for `git am`."""

from shapetools.ship.patch.compiling import TreeMismatchError, compile_patched
from shapetools.ship.patch.making import Patch, make_patch

__all__ = ["Patch", "TreeMismatchError", "compile_patched", "make_patch"]
