"""A PDL pattern as a member of a `PatternSet`, with each use of a native type-checked."""

import os
from collections.abc import Mapping, Sequence

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError, suggestion
from shapetools.ir.diagnostics import source_excerpt, split_place
from shapetools.rewrite.pdl.kinds import Kind, Slot, kind_of_type
from shapetools.rewrite.pdl.natives import Native, defining_modules
from shapetools.rewrite.rules import PDL, PdlSource, Rule, defined_names

ODS_MARK = "// ODS constraints:"
"""Starts the first line of compiled PDLL, which lists the ODS constraints that the PDLL uses."""

Natives = Mapping[tuple[str, bool], Native]
"""Natives by their name and by whether they are constraints."""


class PdlRule(Rule):
    def __init__(
        self, op: ir.Operation, number: int, natives: Natives, ods_names: Sequence[str]
    ) -> None:
        self.function, self.kind, self.replaces = self, PDL, ()
        self.benefit = op.attributes["benefit"].value
        file, line, _ = split_place(native.place_of(op.location)) or ("pdl", number + 1, 0)
        self.origin = f"{file}:{line}"
        is_named = "sym_name" in op.attributes
        self.name = (
            op.attributes["sym_name"].value if is_named else f"{os.path.basename(file)}:{line}"
        )
        self.__doc__ = None

        ops = ops_in(op)
        (rewrite,) = (one for one in ops if one.name == "pdl.rewrite")
        root = rewrite.operands[0].owner if rewrite.attributes["operandSegmentSizes"][0] else None
        self.roots = (
            (root.attributes["opName"].value,) if root and "opName" in root.attributes else None
        )
        for one in ops:
            if one.name == "pdl.operation" and "opName" in one.attributes:
                _check_op_name(one)
        calls = [
            one
            for one in ops
            if one.name.startswith(("pdl.apply_native", "pdl.rewrite")) and "name" in one.attributes
        ]
        self.natives = list(dict.fromkeys(_native_for(call, natives, ods_names) for call in calls))
        text = op.get_asm(enable_debug_info=True, use_local_scope=True)
        self.pdl = PdlSource(text, self.natives)
        defined_names.add(self.name)

    def __call__(self, *arguments: object) -> None:
        raise self.mistake("only a driver can run it")


def mistake_at(op: ir.Operation, message: str, *notes: str) -> ParseError:
    place = native.place_of(op.location)
    return ParseError(str(PlacedError(message, place, source_excerpt(place), notes)))


def ops_in(op: ir.Operation) -> list[ir.Operation]:
    """The ops nested in `op` in post-order, and then `op`."""
    ops = []

    def collect(nested: ir.Operation) -> ir.WalkResult:
        ops.append(nested)
        return ir.WalkResult.ADVANCE

    op.walk(collect)
    return ops


def _check_op_name(op: ir.Operation) -> None:
    """Refuses a mistyped op, which would match nothing. An unknown dialect may be the user's."""
    name, context = op.attributes["opName"].value, op.context
    dialect = name.partition(".")[0]
    if dialect not in native.dialects_in(ir.get_dialect_registry()):
        return
    context.get_dialect_descriptor(dialect)  # Loads the dialect.
    if not context.is_registered_operation(name):
        raise mistake_at(
            op, f"there is no op '{name}'{suggestion(name, native.registered_ops(context))}"
        )


def _native_for(call: ir.Operation, natives: Natives, ods_names: Sequence[str]) -> Native:
    name, is_constraint = call.attributes["name"].value, call.name == "pdl.apply_native_constraint"
    found = natives.get((name, is_constraint))
    if found is None:
        raise _missing(call, name, is_constraint, natives, name in ods_names)

    def mistake(message: str) -> ParseError:
        return mistake_at(call, f"{found.kind} '{name}' {message}", _definition_of(found))

    def compare(
        what: str, verb: str, slots: Mapping[str, Slot], values: Sequence[ir.Value]
    ) -> None:
        used = [kind_of_type(value.type) for value in values]
        if len(slots) != len(used):
            raise mistake(
                f"{verb} {len(slots)} {what}(s), but is used with {len(used)}{_listed(used)}"
            )
        for (label, slot), kind in zip(slots.items(), used, strict=True):
            if slot.kind != kind:
                raise mistake(
                    f"has {slot.kind.annotation} for {what} {label},"
                    f" but is used with {kind}, which is {kind.annotation}"
                )

    compare(
        "argument",
        "takes",
        {f"'{key}'": slot for key, slot in found.parameters.items()},
        call.operands,
    )
    compare(
        "result", "gives", {str(at): slot for at, slot in enumerate(found.results)}, call.results
    )
    is_negated = "isNegated" in call.attributes and call.attributes["isNegated"].value
    if is_negated and any(list(result.uses) for result in call.results):
        raise mistake("is negated, and so has no results to use")
    return found


def _missing(
    call: ir.Operation, name: str, is_constraint: bool, natives: Natives, is_ods: bool
) -> ParseError:
    wanted = "constraint" if is_constraint else "rewrite"
    if other := natives.get((name, not is_constraint)):
        return mistake_at(
            call, f"'{name}' is used as a {wanted}, but is a {other.kind}", _definition_of(other)
        )
    message = f"there is no native {wanted} '{name}'"
    if is_ods:
        message = f"no native implements the ODS constraint '{name}', whose C++ cannot run here"
    hint = suggestion(name, [known for known, kind in natives if kind == is_constraint])
    notes = [_definition_of(one) for one in natives.values() if f"'{one.name}'" in hint]
    if name in defining_modules:
        notes.append(
            f"note: the module {defining_modules[name]} has one, but it was not given or loaded"
        )
    elif is_ods:
        notes.append(f'note: write one with @native_constraint("{name}")')
    return mistake_at(call, message + hint, *notes)


def _definition_of(function: Native) -> str:
    return f"{function.origin}: note: {function.kind} '{function.name}' is defined here"


def _listed(kinds: list[Kind]) -> str:
    return f": {', '.join(map(str, kinds))}" if kinds else ""
