"""The programs that are one step smaller than a given one."""

from collections.abc import Callable, Iterator
from functools import partial

from shapetools.check.programs import NotApplicable, Program, is_unused, with_operands
from shapetools.ir.edits import symbol_of, top_level


def smaller_than(text: str) -> list[str]:
    """The smallest program comes first."""
    found = set()
    for edit in _edits(Program(text)):
        program = Program(text)
        try:
            edit(program)
        except NotApplicable:
            continue
        found.add(program.finish() or text)
    return sorted((one for one in found if size_of(one)[:2] < size_of(text)[:2]), key=size_of)


def size_of(text: str) -> tuple[int, int, str]:
    return text.count("\n"), text.count("%"), text


def _edits(original: Program) -> Iterator[Callable[[Program], None]]:
    """Each edit is applied to a fresh copy, so it names ops and values by position."""
    for at in range(len(original.available_at(original.last))):
        yield partial(_return_only, at=at)
    for at in range(len(original.last.operands)):
        yield partial(_drop_result, at=at)
    for at, op in enumerate(original.non_terminators()):
        yield partial(_make_arguments, at=at)
        for position in range(len(op.operands)):
            yield partial(_bypass, at=at, position=position)
            yield partial(_drop_operand, at=at, position=position)
    yield _drop_callees


def _return_only(program: Program, at: int) -> None:
    program.set_results([program.available_at(program.last)[at]])


def _drop_result(program: Program, at: int) -> None:
    program.set_results([value for other, value in enumerate(program.last.operands) if other != at])


def _make_arguments(program: Program, at: int) -> None:
    op = program.non_terminators()[at]
    for result in op.results:
        result.replace_all_uses_with(program.new_argument(result.type))
    op.erase()


def _bypass(program: Program, at: int, position: int) -> None:
    op = program.non_terminators()[at]
    for result in op.results:
        result.replace_all_uses_with(op.operands[position])
    if is_unused(op):
        op.erase()


def _drop_operand(program: Program, at: int, position: int) -> None:
    op = program.non_terminators()[at]
    if not op.regions and "operandSegmentSizes" not in op.attributes:
        with_operands(op, [value for other, value in enumerate(op.operands) if other != position])


def _drop_callees(program: Program) -> None:
    for function in top_level(program.module.operation, "func.func"):
        if function != program.main and f"@{symbol_of(function)}" not in str(program.main):
            function.erase()
