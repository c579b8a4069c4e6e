"""The linalg dialect. A named op has indexing maps and a body, just as `linalg.generic` does."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from mlir.dialects import linalg

from shapetools.bridge import native
from shapetools.semantics.affine_maps import AffineMap
from shapetools.semantics.floats import FloatType
from shapetools.semantics.memory import Memref, is_same_view, overlap
from shapetools.semantics.ops import SEMANTICS, Op, semantics
from shapetools.semantics.scalars import ceil_divide
from shapetools.semantics.values import (
    MAX_EAGER,
    POISON,
    UNKNOWN,
    Index,
    NoSemantics,
    Tensor,
    TooCostly,
    Value,
    can_spend,
    defined_if,
    indices_of,
    spend,
)

_POINT = "the iteration of the innermost linalg op"
_Body = Callable[..., list[Value]]


class _LoopNest:
    """The loops run in the written order, though a reduction of floats may be rounded as in any."""

    def __init__(self, op: Op) -> None:
        assert op.source is not None
        self.op, self.region = op, op.regions[0]
        self.maps: list[AffineMap] = op.plain(linalg.get_indexing_maps(op.source))
        self.outputs = native.destination_positions(op.source)
        self.is_indexed = [
            getattr(type, "kind", "") in ("tensor", "memref") for type in op.operand_types
        ]
        if not self.outputs or not all(self.is_indexed[at] for at in self.outputs):
            raise NoSemantics(f"a {op.name} without a tensor or a memref to write")
        if any(getattr(type, "kind", "") == "memref" for type in op.result_types):
            raise NoSemantics(f"a {op.name} that returns a memref")
        self.rank = self.maps[0].dims
        written = [self.maps[at].positions for at in self.outputs]
        kinds = op["iterator_types"] if op.name == "linalg.generic" else None
        self.parallel = [
            loop
            for loop in range(self.rank)
            if (kinds[loop] == "parallel" if kinds else loop in written[0])
        ]
        self.may_race = any(loop not in loops for loop in self.parallel for loops in written)
        self.has_separate_elements = not self.may_race and all(
            len(loops) == len(self.parallel) for loops in written
        )
        """Whether each point of the parallel loops has its own element of each output."""
        if len(self.parallel) < self.rank:
            self.region.is_unordered = True
        self.arity = len(self.region.argument_types)

    def __call__(self, *operands: Value) -> list[Value]:
        extents = self._extents(operands)
        is_aliased = self._has_aliases(operands)
        # The docs do not say what a loop nest sees of its own writes through another operand.
        defined_if(not is_aliased or self.op.machine.is_target)
        if math.prod(extents) > MAX_EAGER and not is_aliased and self._may_be_deferred(extents):
            shape = [extents[loop] for loop in self.parallel]
            try:
                body = self.region.for_elements(shape)
            except TooCostly:  # It reads memory.
                body = None
            if body:
                return self._by_element(body, extents, operands)
        return self._in_order(extents, operands)

    def _extents(self, operands: Sequence[Value]) -> Index:
        """An axis that a loop indexes as it is gives its extent. All such axes must agree."""
        found: dict[int, int] = {}
        others = []
        for at, mapping in enumerate(self.maps):
            shape = operands[at].shape if self.is_indexed[at] else ()
            for loop, result, extent in zip(mapping.positions, mapping.results, shape, strict=True):
                if loop is None:
                    others.append((result, extent))
                else:
                    defined_if(found.setdefault(loop, extent) == extent)
        if len(found) < self.rank:
            raise NoSemantics(f"a {self.op.name} with a loop that has no extent")
        extents = tuple(found[loop] for loop in range(self.rank))
        for result, extent in others if all(extents) else ():
            defined_if(all(0 <= value < extent for value in _extremes(result, extents)))
        return extents

    def _has_aliases(self, operands: Sequence[Value]) -> bool:
        """An update in place, of each element by itself, does not count."""
        buffers = [at for at, one in enumerate(operands) if isinstance(one, Memref)]
        for first, second in itertools.combinations(buffers, 2):
            if second in self.outputs and overlap(operands[first], operands[second]):
                is_in_place = (
                    first not in self.outputs
                    and self.has_separate_elements
                    and len(self.parallel) == self.rank
                    and self.maps[first].positions == self.maps[second].positions
                    and is_same_view(operands[first], operands[second])
                )
                if not is_in_place:
                    return True
        return False

    @functools.cached_property
    def _cost(self) -> int:
        """Of one iteration."""
        return len(self.region.ops) + 2 * len(self.maps)

    @functools.cached_property
    def _is_pure(self) -> bool:
        return all(one.source is not None and native.is_pure(one.source) for one in self.region.ops)

    def _may_be_deferred(self, extents: Index) -> bool:
        """A body that can trap is run everywhere if there is time, since any trap counts."""
        if not self.has_separate_elements:
            return False
        if self._is_pure:
            return True
        has_no_effects = all(one.has_no_effects for one in self.region.ops[:-1])
        return has_no_effects and not can_spend(math.prod(extents) * self._cost)

    def _iterate(self, body: _Body, point: Index, arguments: list[Value]) -> list[Value]:
        state = self.op.machine.state
        outer, state[_POINT] = state.get(_POINT), point
        try:
            return body(*arguments[: self.arity])
        finally:
            state[_POINT] = outer

    def _read(self, operands: Iterable[Value], point: Index) -> list[Value]:
        return [
            operand[mapping(point)] if is_indexed else operand
            for operand, mapping, is_indexed in zip(
                operands, self.maps, self.is_indexed, strict=False
            )
        ]

    def _in_order(self, extents: Index, operands: Sequence[Value]) -> list[Value]:
        places = list(operands)
        for at in self.outputs:
            if not isinstance(places[at], Memref):
                places[at] = _Draft(places[at])
        writers: dict[tuple[int, Index], list[int]] = {}
        for point in indices_of(extents):
            results = self._iterate(self.region, point, self._read(places, point))
            for at, result in zip(self.outputs, results, strict=True):
                index = self.maps[at](point)
                if self.may_race:
                    writer = [point[loop] for loop in self.parallel]
                    is_shared = writers.setdefault((at, index), writer) != writer
                    if is_shared and places[at][index] not in (result,):
                        # Loops that are called parallel have written different values.
                        result = POISON if self.op.machine.is_target else UNKNOWN
                places[at][index] = result
        return [one.initial.updated(one) for one in places if isinstance(one, _Draft)]

    def _by_element(self, body: _Body, extents: Index, operands: Sequence[Value]) -> list[Value]:
        values = [one.contents() if isinstance(one, Memref) else one for one in operands]
        inputs, initial = values[: self.outputs[0]], values[self.outputs[0] :]
        length = math.prod(n for loop, n in enumerate(extents) if loop not in self.parallel)

        @functools.cache
        def elements_at(fixed: tuple[tuple[int, int], ...]) -> list[Value]:
            if length > 1 and not can_spend(4 * length * self._cost):
                # Long reductions must leave time to compare the rest of the program.
                return [UNKNOWN] * len(initial)
            ranges: list[Sequence[int]] = list(map(range, extents))
            for loop, at in fixed:
                ranges[loop] = (at,)
            first = tuple(one[0] for one in ranges)
            totals = [values[at][self.maps[at](first)] for at in self.outputs]
            for point in itertools.product(*ranges):
                totals = self._iterate(body, point, self._read(inputs, point) + totals)
            return totals

        def result(number: int) -> Tensor:
            loops = self.maps[self.outputs[number]].positions
            return Tensor.by_index(
                initial[number].shape,
                lambda index: elements_at(tuple(sorted(zip(loops, index, strict=True))))[number],
            )

        results = []
        for number, at in enumerate(self.outputs):
            if isinstance(operands[at], Memref):
                operands[at].assign(result(number))
            else:
                results.append(result(number))
        return results


def _extremes(index: Callable[[Sequence[int]], int], extents: Index) -> tuple[int, int]:
    """The least and the greatest value of an index that is monotone in each loop."""
    least, greatest = [0] * len(extents), [0] * len(extents)
    for loop, extent in enumerate(extents):
        last = [extent - 1 if other == loop else 0 for other in range(len(extents))]
        falls = index(last) < index([0] * len(extents))
        (least if falls else greatest)[loop] = extent - 1
    return index(least), index(greatest)


class _Draft(dict[Index, Value]):
    """The elements of an output tensor that have been written so far."""

    def __init__(self, initial: Tensor) -> None:
        self.initial = initial

    def __missing__(self, index: Index) -> Value:
        return self.initial[index]


_NAMES = """
    generic map reduce transpose broadcast elementwise contract copy fill fill_rng_2d
    abs ceil erf exp floor log negf reciprocal round rsqrt sqrt square tanh
    add div div_unsigned max min mul powf sub select
    dot matvec vecmat matmul mmt4d quantized_matmul batch_matvec batch_vecmat batch_matmul
    batch_mmt4d batch_reduce_matmul quantized_batch_matmul
    conv_1d conv_1d_ncw_fcw conv_1d_nwc_wcf
    conv_2d conv_2d_nchw_fchw conv_2d_nchw_fchw_q conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw
    conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf
    conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q
    conv_3d conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q
    depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm
    depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q
    depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q
    depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm
    pooling_ncw_max pooling_ncw_sum pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min
    pooling_nwc_min_unsigned pooling_nwc_sum
    pooling_nchw_max pooling_nchw_sum pooling_nhwc_max pooling_nhwc_max_unsigned pooling_nhwc_min
    pooling_nhwc_min_unsigned pooling_nhwc_sum
    pooling_ndhwc_max pooling_ndhwc_min pooling_ndhwc_sum
"""
SEMANTICS.update({f"linalg.{name}": _LoopNest for name in _NAMES.split()})


@semantics("linalg.index")
def index(op: Op) -> Value:
    return op.machine.state[_POINT][op["dim"]]


@semantics("linalg.softmax")
def softmax(op: Op, source: Value, destination: Value) -> list[Value]:
    type, axis = op.operand_types[0].element, op["dimension"]
    if not isinstance(type, FloatType):
        raise NoSemantics(f"a linalg.softmax of {type.name}")
    defined_if(source.shape == destination.shape)
    tensor = source.contents() if isinstance(source, Memref) else source
    maximum, subtract, divide = (
        op.scalar(f"arith.{name}", [type, type], type) for name in ("maximumf", "subf", "divf")
    )
    add = op.scalar("arith.addf", [type, type], type, is_unordered=True)
    exp = op.scalar("math.exp", [type], type)

    @functools.cache
    def row(before: Index, after: Index) -> tuple[list[Value], Value]:
        spend(4 * tensor.shape[axis])
        numbers = [tensor[(*before, at, *after)] for at in range(tensor.shape[axis])]
        greatest = functools.reduce(maximum, numbers)
        powers = [exp(subtract(number, greatest)) for number in numbers]
        return powers, functools.reduce(add, powers)

    def element_at(index: Index) -> Value:
        powers, total = row(index[:axis], index[axis + 1 :])
        return divide(powers[index[axis]], total)

    result = Tensor.by_index(tensor.shape, element_at)
    if isinstance(destination, Memref):
        destination.assign(result)
    return [result] * len(op.result_types)


class _Tiling:
    """How the indices of a plain tensor and of its packed form correspond."""

    def __init__(self, op: Op, rank: int, dynamic_tiles: Sequence[Value]) -> None:
        self.tiles = op.mixed("static_inner_tiles", dynamic_tiles)
        defined_if(all(tile > 0 for tile in self.tiles))
        self.tiled_axes = op["inner_dims_pos"]
        self.outer_axes = op["outer_dims_perm"] or range(rank)
        by_axis = dict(zip(self.tiled_axes, self.tiles, strict=True))
        self.sizes = [by_axis.get(axis, 1) for axis in range(rank)]

    def packed_shape(self, plain: Index) -> Index:
        return *(ceil_divide(plain[one], self.sizes[one]) for one in self.outer_axes), *self.tiles

    def packed_index(self, plain: Index) -> Index:
        outer = (plain[axis] // self.sizes[axis] for axis in self.outer_axes)
        return *outer, *(plain[axis] % self.sizes[axis] for axis in self.tiled_axes)

    def plain_index(self, packed: Index) -> list[int]:
        rank = len(self.sizes)
        plain = [0] * rank
        for axis, at in zip(self.outer_axes, packed[:rank], strict=True):
            plain[axis] = at * self.sizes[axis]
        for axis, at in zip(self.tiled_axes, packed[rank:], strict=True):
            plain[axis] += at
        return plain


@semantics("linalg.pack")
def pack(op: Op, source: Tensor, destination: Tensor, *others: Value) -> Tensor:
    *_, padding, tiles = op.groups((source, destination, *others))
    tiling = _Tiling(op, len(source.shape), tiles)
    defined_if(destination.shape == tiling.packed_shape(source.shape))
    defined_if(padding or destination.count == source.count)

    def element_at(index: Index) -> Value:
        plain = tiling.plain_index(index)
        is_inside = all(at < extent for at, extent in zip(plain, source.shape, strict=True))
        return source[plain] if is_inside else padding[0]

    return Tensor.by_index(destination.shape, element_at)


@semantics("linalg.unpack")
def unpack(op: Op, source: Tensor, destination: Tensor, *tiles: Value) -> Tensor:
    rank = len(destination.shape)
    tiling = _Tiling(op, rank, tiles)
    needed = tiling.packed_shape(destination.shape)
    defined_if(source.shape[rank:] == tiling.tiles)
    for axis, least, extent in zip(tiling.outer_axes, needed, source.shape, strict=False):
        # The docs allow whole tiles to be dropped, which the verifier rejects where it sees them.
        may_drop = op.machine.is_target and axis in tiling.tiled_axes
        defined_if(least <= extent if may_drop else least == extent)
    return Tensor.by_index(destination.shape, lambda index: source[tiling.packed_index(index)])
