"""The programs that are one step smaller than a given one."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from mlir import ir

from shapetools.bridge import native
from shapetools.check.examples import extract_function
from shapetools.check.mutation.constants import number_replaced
from shapetools.check.mutation.operands import segments_of
from shapetools.check.programs import ENTRY, NotApplicable, Program, is_constant, is_unused
from shapetools.check.windows import WALKS, section, window
from shapetools.errors import ParseError
from shapetools.ir.edits import replace

_MAX_WINDOW_ROOTS = 24
_LINES_FOR_WINDOWS, _LINES_FOR_SECTIONS = 7, 30
_ORNAMENT = re.compile(r', "encoded"| (?:fastmath|overflow)<[\w, ]+>')


def smaller(text: str, lines: Sequence[int], number: int) -> str | None:
    """The candidate of this number, "" if that is no smaller, or None if there are no more.

    The first ones remove the most. `lines` has the ops that the wrong rewrite has changed.
    """
    make = next(itertools.islice(_candidates(text, lines), number, None), None)
    if make is None:
        return None
    with contextlib.suppress(NotApplicable, ParseError):
        if (candidate := make()) and size_of(candidate) < size_of(text):
            return candidate
    return ""


def size_of(text: str) -> tuple[int, ...]:
    extents = re.findall(r"(?<=[<x])\d+(?=x)", text)
    return text.count("\n"), text.count("%"), len(_ORNAMENT.findall(text)), sum(map(int, extents))


def _candidates(text: str, lines: Sequence[int]) -> Iterator[Callable[[], str | None]]:
    if text.count("\n") > _LINES_FOR_WINDOWS:
        roots = lines[:: len(lines) // _MAX_WINDOW_ROOTS + 1]
        windows = itertools.product(range(len(WALKS)), range(3), roots)
        yield from (partial(window, text, line, walk, outwards) for walk, outwards, line in windows)
        for parts in (16, 8, 4, 2) if text.count("\n") > _LINES_FOR_SECTIONS else ():
            ends = [at / parts / 2 for at in range(2 * parts + 1)]
            yield from (partial(section, text, *pair) for pair in zip(ends, ends[2:], strict=False))
    for edit in _edits(Program(text)):
        yield partial(_edited, text, edit)
    for ornament in dict.fromkeys(_ORNAMENT.findall(text)):
        yield partial(_edited, text.replace(ornament, ""), lambda program: None)
    for old in sorted({*re.findall(r"(?<=[<x])\d+(?=x)", text)}, key=int, reverse=True):
        for new in range(2, min(int(old), 5)):
            yield partial(_edited, number_replaced(text, old, str(new)), lambda program: None)


def _edited(text: str, edit: Callable[[Program], None]) -> str | None:
    program = Program(text)
    edit(program)
    edited = program.finish()
    return edited and extract_function(edited, ENTRY)


def _edits(original: Program) -> Iterator[Callable[[Program], None]]:
    """Each edit is applied to a fresh copy, so it names ops and values by position."""
    yield lambda program: None
    for at in range(len(original.last.operands)):
        yield partial(_drop_result, at=at)
    for at in range(len(original.available_at(original.last))):
        yield partial(_return_only, at=at)
    for at, op in reversed(list(enumerate(original.non_terminators()))):
        yield partial(_make_arguments, at=at)
        yield from [partial(_drop_carried, at=at, position=n) for n in range(len(op.results))]
        for position in range(len(op.operands)):
            yield partial(_bypass, at=at, position=position)
            yield partial(_drop_operand, at=at, position=position)
            yield partial(_use_argument, at=at, position=position)


def _return_only(program: Program, at: int) -> None:
    program.set_results([program.available_at(program.last)[at]])


def _drop_result(program: Program, at: int) -> None:
    program.set_results([value for other, value in enumerate(program.last.operands) if other != at])


def _make_arguments(program: Program, at: int) -> None:
    op = program.non_terminators()[at]
    replace(op, [program.new_argument(type) for type in op.results.types])


def _bypass(program: Program, at: int, position: int) -> None:
    op = program.non_terminators()[at]
    if op.operands[position].owner == op:  # An op in an unreachable block may use its own result.
        raise NotApplicable
    replace(op, [op.operands[position]] * len(op.results))


def _drop_operand(program: Program, at: int, position: int) -> None:
    op = program.non_terminators()[at]
    if op.regions or len(segments_of(op)) > 1 or len(op.operands) < 3:
        raise NotApplicable
    native.set_operands(op, [value for other, value in enumerate(op.operands) if other != position])


def _use_argument(program: Program, at: int, position: int) -> None:
    """It frees the producers of one operand, of an op that has to stay."""
    op = program.non_terminators()[at]
    value = op.operands[position]
    if is_constant(value) or isinstance(value.owner, ir.Block):
        raise NotApplicable
    op.operands[position] = program.new_argument(value.type)


def _drop_carried(program: Program, at: int, position: int) -> None:
    """Removes an unused result of an scf op, with the values that are passed for it."""
    op = program.non_terminators()[at]
    results = list(op.results)
    gone, from_end = results.pop(position), position - len(op.results)
    if op.operation.name not in ("scf.for", "scf.if", "scf.while") or any(gone.uses):
        raise NotApplicable
    is_loop = op.operation.name != "scf.if"
    if is_loop and (len(op.operands) < len(op.results)):
        raise NotApplicable
    for block in (block for region in op.regions for block in region):
        _drop_from_end(block.operations[-1], from_end)
        if is_loop and len(block.arguments) >= -from_end:
            argument = block.arguments[len(block.arguments) + from_end]
            argument.replace_all_uses_with(op.operands[len(op.operands) + from_end])
            block.erase_argument(argument.arg_number)
    if is_loop:
        _drop_from_end(op, from_end)
    new = native.rebuild_op(op, op.operation.name, [value.type for value in results])
    for old, result in zip(results, new.results, strict=True):
        old.replace_all_uses_with(result)
    if is_unused(op):
        op.erase()


def _drop_from_end(op: ir.OpView, position: int) -> None:
    operands = list(op.operands)
    if len(operands) < -position:
        raise NotApplicable
    del operands[position]
    native.set_operands(op, operands)
