"""Upstream's elementwise fusion, with a cost model in place of its "only if used once"."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.rewrite.queries import is_pure, producer
from shapetools.runtime.fusion.obstacles import RULES
from shapetools.runtime.generics import (
    cost_of,
    is_on_tensors,
    loops_in,
    maps_of,
    reductions_of,
    static_lengths,
)
from shapetools.runtime.passes.partial_writes import keep_destinations, release_destinations

_ROUNDS = 4
_MAX_OPERANDS = 24
_MAX_COST = 400
_CHEAP = 2
"""Up to this cost, recomputing an element is faster than storing and loading it."""


def fuse(module: ir.Operation) -> None:
    if len(ops_in(module, {"linalg.generic"})) < 2:
        return
    keep_destinations(module)
    apply_patterns(module, RULES, canonicalize=True, max_iterations=10)
    for _ in range(_ROUNDS):
        native.fuse_elementwise(module, _should_fuse)
        if not apply_patterns(module, RULES, canonicalize=True, max_iterations=10).changed:
            break
    release_destinations(module)


def _should_fuse(consumer: Any, position: int) -> bool:
    value = consumer.operands[position]
    source: Any = producer(value, "linalg.generic")
    if source is None or consumer.operation.name != "linalg.generic":
        return False
    if not (is_on_tensors(source) and is_on_tensors(consumer)) or len(source.results) > 1:
        return False
    if any(map(_has_effects, (source, consumer))):
        return False
    cost = cost_of(source)
    if len(source.operands) + len(consumer.operands) > _MAX_OPERANDS:
        return False
    if cost + cost_of(consumer) > _MAX_COST:
        return False

    is_repeated = not _covers(maps_of(consumer)[position], static_lengths(consumer))
    is_scalar = all(length == 1 for length in static_lengths(source))
    if is_repeated and reductions_of(consumer) and not is_scalar:
        return False  # A contraction reads each element many times, and best from plain memory.
    is_shared = any(use.owner != consumer for use in value.uses)
    if not is_repeated and not is_shared and source.operation.block == consumer.operation.block:
        return True
    lengths = static_lengths(source)
    streams = sum(_covers(indexing, lengths) for indexing in maps_of(source)[:-1])
    return cost <= _CHEAP and (streams <= 1 or is_scalar)


def _covers(indexing: ir.AffineMap, lengths: list[int]) -> bool:
    """Whether each iteration accesses a different element through `indexing`."""
    used = loops_in(indexing)
    return all(loop in used or length == 1 for loop, length in enumerate(lengths))


def _has_effects(op: Any) -> bool:
    """An assertion in the body is such an effect: it must still run for every element."""
    return not is_pure(op) and any(
        not (inner.operation.name.startswith(("arith.", "tensor.", "scf.")) or is_pure(inner))
        for inner in ops_in(op)[1:]
    )
