"""The rules of the shape library that do not need the symbolic analysis."""

from shapetools import PatternSet
from shapetools.patterns import (
    assuming,
    broadcast,
    casts,
    comparisons,
    concat_split,
    constraints,
    extent_queries,
    shape_of,
    sizes,
)

TOPICS = (
    assuming,
    broadcast,
    casts,
    comparisons,
    concat_split,
    constraints,
    extent_queries,
    shape_of,
    sizes,
)
RULES = PatternSet(topic.RULES for topic in TOPICS)
