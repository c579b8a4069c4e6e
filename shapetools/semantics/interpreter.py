"""Runs a function. The first failed constraint or undefined op decides the call.

Each block is turned into a list of steps when it first runs. A value lives in a slot of one list.
"""

import enum
import math
import zlib
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.semantics import dialects  # noqa: F401  # It fills the table.
from shapetools.semantics.memory import Memref
from shapetools.semantics.ops import SCALAR_SEMANTICS, SEMANTICS, Function, Jump, Machine, Op
from shapetools.semantics.types import ShapedType, Type, arbitrary, poison_of, type_of
from shapetools.semantics.values import (
    ERROR,
    MAX_EAGER,
    POISON,
    UNKNOWN,
    AssertionFailed,
    NoSemantics,
    Tensor,
    TooCostly,
    Trap,
    UndefinedBehaviour,
    Value,
    spend,
)

_MAX_CALL_DEPTH = 30


class Termination(enum.Enum):
    """How a call ends if it gives no results."""

    FAILED = "error"
    UNDEFINED = "undefined"


class Interpreter:
    """The module's context must be active, and the thread must have been given fuel."""

    def __init__(self, module: ir.Module, *, is_target: bool = False, index_width: int = 64):
        self.machine = Machine(module, self._call, index_width, is_target)
        self.slots: list[Value] = []
        self.slot_types: list[Type] = []
        self.steps: list[_Step] = []
        """Those of all blocks that have run."""
        self.progress = 0
        """If the last call failed or was undefined, the line of the op that ended it."""
        self._slot_numbers: dict[ir.Value, int] = {}
        self._bodies: dict[str, _Region] = {}
        self._running: list[str] = []

    def run(self, entry: str, arguments: Sequence[Value]) -> list[Value] | Termination:
        """An error is an ordinary value, and fails the call only if it reaches a result."""
        machine = self.machine
        machine.effects, machine.globals, machine.state, self.progress = [], {}, {}, 0
        try:
            results = self._call(entry, arguments)
        except UndefinedBehaviour:
            return Termination.UNDEFINED
        except AssertionFailed:
            return Termination.FAILED
        except RecursionError:  # In a long chain of large tensors.
            raise TooCostly from None
        if ERROR in results:
            is_undefined = POISON in results and not self.machine.is_target
            return Termination.UNDEFINED if is_undefined else Termination.FAILED
        return results

    def signature(self, name: str) -> tuple[list[Type], list[Type]]:
        function = find_function(self.machine.module, name)
        if function.name == "llvm.func" and len(function.regions[0].blocks):
            returns = (block.operations[-1] for block in function.regions[0].blocks)
            last = next((one for one in returns if one.operation.name == "llvm.return"), None)
            inputs = function.regions[0].blocks[0].arguments.types
            results = [one.type for one in last.operands] if last else []
            return self.types(inputs), self.types(results)
        type = function.attributes["function_type"].value
        if not isinstance(type, ir.FunctionType):
            raise NoSemantics(f"@{name}")
        return self.types(type.inputs), self.types(type.results)

    def types(self, types: Sequence[ir.Type]) -> list[Type]:
        return [type_of(one, self.machine.index_width) for one in types]

    def slot_of(self, value: ir.Value) -> int:
        number = self._slot_numbers.setdefault(value, len(self.slots))
        if number == len(self.slots):
            self.slots.append(None)
            self.slot_types.append(type_of(value.type, self.machine.index_width))
        return number

    def _call(self, name: str, arguments: Sequence[Value]) -> list[Value]:
        if name not in self._bodies:
            region = find_function(self.machine.module, name).regions[0]
            self._bodies[name] = _Region(self, region, is_unordered=False)
        body = self._bodies[name]
        if not body.blocks:
            return self._call_external(name, arguments)
        if len(self._running) >= _MAX_CALL_DEPTH:
            raise TooCostly
        run = body.detached() if name in self._running else body
        self._running.append(name)
        try:
            return run(*arguments)
        finally:
            self._running.pop()

    def _call_external(self, name: str, arguments: Sequence[Value]) -> list[Value]:
        """The callee sees its arguments, overwrites the buffers among them, and gives results."""
        inputs, results = self.signature(name)
        effects = self.machine.effects
        seed = zlib.crc32(f"{name} {len(effects)}".encode()) << 8
        seen = [one.contents() if isinstance(one, Memref) else one for one in arguments]
        effects.append((f"@{name}", seen, inputs))
        for position, (argument, type) in enumerate(zip(arguments, inputs, strict=True)):
            if isinstance(argument, Memref) and argument.allocation.kind != "constant":
                new = ShapedType("", "tensor", argument.shape, type.element)
                argument.assign(arbitrary(new, seed - 1 - position))
        return [arbitrary(type, seed + position) for position, type in enumerate(results)]

    def hide(self, lines: Container[int], on_run: Callable[[], None]) -> Callable[[], None]:
        """Until the returned function is called, the ops on these lines give `UNKNOWN`.

        `on_run` is called when one of them runs that has an effect, or has no result.
        """
        hidden = [step for step in self.steps if step.line in lines]
        functions = [step.function for step in hidden]
        for step in hidden:
            step.function = _hiding(step, on_run)

        def restore() -> None:
            for step, function in zip(hidden, functions, strict=True):
                step.function = function

        return restore


def find_function(module: ir.Module, name: str) -> ir.Operation:
    """A function of a nested module is named as in `kernels::@kernel`."""
    *path, leaf = name.split("::@")
    table = module.operation
    for part in path:
        table = ir.SymbolTable(table)[part].operation
    for op in table.regions[0].blocks[0]:
        attributes = op.attributes
        if "function_type" in attributes and attributes["sym_name"].value == leaf:
            return op.operation
    raise NoSemantics(f"@{name}")


class _Step:
    def __init__(self, interpreter: Interpreter, source: ir.Operation, is_unordered: bool) -> None:
        self.source, name = source, source.name
        self.operands = [interpreter.slot_of(one) for one in source.operands]
        self.results = [interpreter.slot_of(one) for one in source.results]
        operands, results = (
            [interpreter.slot_types[slot] for slot in slots]
            for slots in (self.operands, self.results)
        )
        self.op = op = Op(interpreter.machine, name, operands, results, source=source)
        op.is_unordered = is_unordered
        if name not in SCALAR_SEMANTICS:
            op.regions = [_Region(interpreter, one, is_unordered) for one in source.regions]
        self.function: Function = self._first_call

    def _first_call(self, *operands: Value) -> Value:
        op = self.op
        if op.name not in SEMANTICS:
            raise NoSemantics(op.name)
        function = SEMANTICS[op.name](op)
        if op.result_types and op.name not in SCALAR_SEMANTICS:
            function = _fitting(function, op.result_types)
        if self.function == self._first_call:
            self.function = function
        return function(*operands)

    @cached_property
    def line(self) -> int:
        return next(iter(native.lines_of(self.source.location)), 0)

    @cached_property
    def is_pure(self) -> bool:
        return native.is_pure(self.source)

    def speculated(self, undefined: UndefinedBehaviour, operands: list[Value]) -> Value:
        """A rewrite may move a pure op to where its operands are invalid, and its result unused."""
        if self.op.name.startswith("shape.cstr_") and POISON not in operands:
            raise AssertionFailed  # A negative extent; checks may be reordered.
        if isinstance(undefined, Trap) or not self.results or not self.is_pure:
            raise undefined
        results = list(map(poison_of, self.op.result_types))
        return results[0] if len(results) == 1 else results


def _fitting(function: Function, types: Sequence[Type]) -> Function:
    if len(types) > 1:
        return lambda *operands: [
            type.fit(one) for type, one in zip(types, function(*operands), strict=True)
        ]
    fit = types[0].fit

    def apply(*operands: Value) -> Value:
        result = function(*operands)
        return fit(result[0] if isinstance(result, list) else result)

    return apply


def _hiding(step: _Step, on_run: Callable[[], None]) -> Function:
    function = step.function

    def hidden(value: Value) -> Value:
        if isinstance(value, Tensor) and value.count:
            flat = value.flat
            return Tensor.by_offset(value.shape, lambda at: hidden(flat[at])).hinting(value.hints)
        return value if value is POISON else UNKNOWN

    def apply(*operands: Value) -> Value:
        if not step.results or not step.op.has_no_effects or ".cstr_" in step.op.name:
            on_run()
            return function(*operands)
        result = function(*operands)
        return hidden(result) if len(step.results) == 1 else list(map(hidden, result))

    return apply


class _Block(NamedTuple):
    arguments: list[int]
    steps: list[_Step]
    terminator: _Step | None
    """One that leaves the region. A branch is the last of the steps."""
    successors: list[int]


class _Region:
    def __init__(self, interpreter: Interpreter, region: ir.Region, is_unordered: bool) -> None:
        self._interpreter, self.is_unordered = interpreter, is_unordered
        self.blocks = list(region.blocks)
        self.argument_types = (
            interpreter.types(self.blocks[0].arguments.types) if self.blocks else []
        )
        self._compiled: dict[int, _Block] = {}

    @property
    def ops(self) -> list[Op]:
        if not self.blocks:
            return []
        block = self._block(0)
        return [step.op for step in [*block.steps, block.terminator] if step]

    def operands_of(self, op: Op) -> list[Value]:
        assert op.source is not None
        return [
            self._interpreter.slots[self._interpreter.slot_of(one)] for one in op.source.operands
        ]

    def for_elements(self, shape: Sequence[int]) -> Callable[..., list[Value]]:
        if math.prod(shape) <= MAX_EAGER:
            return self
        if self._uses_memory:
            raise TooCostly
        return self.detached()

    @cached_property
    def _uses_memory(self) -> bool:
        ops = (inner for block in self.blocks for op in block for inner in ops_in(op))
        return any(
            op.operation.name == "func.call"
            or any("memref<" in str(one.type) for one in op.operands)
            for op in ops
        )

    def detached(self) -> Callable[..., list[Value]]:
        slots = self._interpreter.slots
        snapshot = slots.copy()

        def run(*arguments: Value) -> list[Value]:
            spend(len(slots) // 64)
            saved, slots[: len(snapshot)] = slots.copy(), snapshot
            try:
                return self(*arguments)
            finally:
                slots[: len(saved)] = saved

        return run

    def _block(self, number: int) -> _Block:
        if number not in self._compiled:
            interpreter, block = self._interpreter, self.blocks[number]
            steps = [_Step(interpreter, op.operation, self.is_unordered) for op in block]
            interpreter.steps += steps
            last = steps[-1] if steps else None
            successors = [self.blocks.index(one) for one in last.source.successors] if last else []
            leaves = last and not successors and last.op.name not in SEMANTICS
            terminator = None
            if last and leaves and native.has_trait(last.source, "Terminator"):
                terminator = steps.pop()
            arguments = [interpreter.slot_of(one) for one in block.arguments]
            self._compiled[number] = _Block(arguments, steps, terminator, successors)
        return self._compiled[number]

    def __call__(self, *values: Value) -> list[Value]:
        if not self.blocks:
            return []
        interpreter, block = self._interpreter, self._compiled.get(0) or self._block(0)
        slots = interpreter.slots
        given: Sequence[Value] = values
        while True:
            arguments, steps, terminator, successors = block
            spend(len(steps) + 1)
            for slot, value in zip(arguments, given, strict=True):
                slots[slot] = value
            result = None
            for step in steps:
                operands = [slots[slot] for slot in step.operands]
                try:
                    result = step.function(*operands)
                except (UndefinedBehaviour, AssertionFailed) as stop:
                    result = self._stopped(step, stop, operands)
                if len(step.results) == 1:
                    slots[step.results[0]] = result
                elif step.results:
                    for slot, value in zip(step.results, result, strict=True):
                        slots[slot] = value
            if not isinstance(result, Jump):
                return [slots[slot] for slot in terminator.operands] if terminator else []
            counts = [len(self.blocks[one].arguments) for one in successors[: result.successor + 1]]
            block = self._block(successors[result.successor])
            given = result.operands[sum(counts[:-1]) : sum(counts)]

    def _stopped(self, step: _Step, stop: Exception, operands: list[Value]) -> Value:
        interpreter = self._interpreter
        interpreter.progress = interpreter.progress or max(step.line, 1)
        if not interpreter.machine.is_target or not isinstance(stop, UndefinedBehaviour):
            raise stop
        return step.speculated(stop, operands)
