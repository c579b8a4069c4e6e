"""Writes translated rules into upstream's sources, as a patch for `git am`."""

from shapetools.ship.patch.steps import Patch, make_patch, make_series
from shapetools.ship.patch.syntax_check import TreeMismatchError, compile_patched

__all__ = ["Patch", "TreeMismatchError", "compile_patched", "make_patch", "make_series"]
