"""Writes the CHECK lines of a lit test from what its tool prints."""

from shapetools.filecheck.placement import with_check_lines
from shapetools.filecheck.update import updated_test

__all__ = ["updated_test", "with_check_lines"]
