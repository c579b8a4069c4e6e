"""Packs the constant operand of a contraction into panels, once, while compiling."""

from typing import Any

import numpy as np
from mlir import ir
from mlir.dialects import memref

from shapetools.bridge import native
from shapetools.ir.edits import before, ops_in, symbol_of, top_level
from shapetools.runtime.cpu.aliases import root_of
from shapetools.runtime.cpu.contractions import Contraction
from shapetools.runtime.cpu.strides import strided
from shapetools.runtime.generics import is_unused, maps_of, static_lengths

_ALIGNMENT = 64


class Weights:
    """The constants of a module, and the panels that have been made of them."""

    def __init__(self, module: ir.Operation) -> None:
        self._module = module
        self._constants = {
            symbol_of(one): one
            for one in top_level(module, "memref.global")
            if "constant" in one.attributes and "initial_value" in one.attributes
        }
        self._panels: dict[tuple[Any, ...], Any] = {}

    def packed(self, op: Any, found: Contraction, width: int) -> ir.Value | None:
        """The right operand by batch, panel, step and column, or None if it is no constant."""
        buffer, lengths = op.operands[found.right], static_lengths(op)
        source: Any = root_of(buffer).owner
        if not isinstance(source, memref.GetGlobalOp) or source.name.value not in self._constants:
            return None
        groups, element = (found.batch, found.steps, found.columns), buffer.type.element_type
        access = strided(buffer, maps_of(op)[found.right], lengths)
        shape = [lengths[loop] for loops in groups for loop in loops]
        strides: list[Any] = [access.strides[loop] for loops in groups for loop in loops]
        is_static = all(isinstance(one, int) for one in (access.start, *strides))
        if not is_static or min(shape) < 0 or source.result.type.element_type != element:
            return None

        name = source.name.value
        key = name, access.start, *shape, *strides, *map(len, groups), width
        if key not in self._panels:
            raw, dtype = native.raw_elements(self._constants[name].initial_value), _dtype(element)
            if raw is None:
                return None
            start, *moves = (dtype.itemsize * one for one in (access.start, *strides))
            try:
                elements = np.ndarray(shape, dtype, raw, start, moves)
            except (ValueError, TypeError):  # It is out of range, so a check will fail at run time.
                return None
            counts = [int(np.prod([lengths[loop] for loop in loops])) for loops in groups]
            panels = _in_panels(elements.reshape(counts), width)
            self._panels[key] = self._add(panels, element, self._constants[name])
        made = self._panels[key]
        return memref.get_global(made.attributes["type"].value, symbol_of(made))

    def drop_unpacked(self) -> None:
        """Erases the constants of which only the panels are used now."""
        names = {key[0] for key in self._panels}
        for op in reversed(ops_in(self._module)) if names else ():
            is_view = len(op.results) == 1 and isinstance(op.result.type, ir.MemRefType)
            if is_view and native.is_pure(op) and is_unused(op.result) and not op.regions:
                op.erase()
        names -= {op.name.value for op in ops_in(self._module, {"memref.get_global"})}
        for name in names:
            self._constants[name].erase()

    def _add(self, panels: np.ndarray[Any, Any], element: ir.Type, beside: Any) -> Any:
        name, size = f"shapetools_panels_{len(self._panels)}", panels.size
        tensor = ir.RankedTensorType.get([size], element)
        value = ir.DenseResourceElementsAttr.get_from_buffer(panels, name, tensor)
        with before(beside):
            return memref.GlobalOp(
                name,
                ir.MemRefType.get([size], element),
                sym_visibility="private",
                initial_value=value,
                constant=True,
                alignment=_ALIGNMENT,
            )


def _dtype(element: ir.Type) -> np.dtype[Any]:
    return np.dtype(f"float{element.width}")


def _in_panels(matrices: np.ndarray[Any, Any], width: int) -> np.ndarray[Any, Any]:
    count, steps, columns = matrices.shape
    if columns % width:
        matrices = np.pad(matrices, [(0, 0), (0, 0), (0, -columns % width)])
    return matrices.reshape(count, steps, -1, width).swapaxes(1, 2).flatten()
