"""Upstream's C++ helpers for pattern authors, each under its name in Python's case.

from shapetools import helpers as h

sizes = h.get_mixed_sizes(op)
"""

from shapetools.bridge import native as _native
from shapetools.helpers import binding as _binding
from shapetools.helpers.accessors import *  # noqa: F403
from shapetools.helpers.affine import *  # noqa: F403
from shapetools.helpers.builders import *  # noqa: F403
from shapetools.helpers.control import *  # noqa: F403
from shapetools.helpers.folding import *  # noqa: F403
from shapetools.helpers.hints import *  # noqa: F403
from shapetools.helpers.inference import *  # noqa: F403
from shapetools.helpers.mapping import *  # noqa: F403
from shapetools.helpers.mixed import *  # noqa: F403
from shapetools.helpers.numbers import *  # noqa: F403
from shapetools.helpers.permutations import *  # noqa: F403
from shapetools.helpers.reshapes import *  # noqa: F403
from shapetools.helpers.structured import *  # noqa: F403
from shapetools.helpers.values import *  # noqa: F403
from shapetools.helpers.views import *  # noqa: F403

_native.helper_classes.update(
    {name: globals()[name] for name in ("APInt", "APFloat", "FltSemantics", "SmallBitVector")}
)
_names = {"OpFoldResult", "RoundingMode", "FltSemantics"}
globals()["__all__"] = sorted(_names.union(name.partition(".")[0] for name in _binding.declared))
