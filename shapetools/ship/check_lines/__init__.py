"""Writes the CHECK lines of a lit test from what its tool prints."""

from shapetools.ship.check_lines.placing import with_check_lines
from shapetools.ship.check_lines.updating import updated_test

__all__ = ["updated_test", "with_check_lines"]
