"""The CPU that code is made for. A module names it in an attribute, or else is portable."""

import json
import platform
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.ir.edits import top_level

NATIVE = "native"
_ATTRIBUTE = "shapetools.cpu"


class Cpu(NamedTuple):
    name: str
    features: list[str]
    """In LLVM's words, such as "+avx2" or "-avx512f"."""


class VectorUnit(NamedTuple):
    bits: int
    registers: int


def cpu_named(name: str) -> Cpu:
    if name == NATIVE:
        return Cpu(*native.host_cpu())
    known = native.cpu_names()
    if name not in known:
        hint = suggestion(str(name), [NATIVE, *known]) or f"; there are {', '.join(known)}"
        raise UsageError(f"there is no CPU {name!r} of this machine's architecture{hint}")
    return Cpu(name, native.cpu_features(name))


def set_cpu(module: ir.Operation, name: str | None) -> None:
    if name is not None:
        module.attributes[_ATTRIBUTE] = ir.StringAttr.get(name)
    elif _ATTRIBUTE in module.attributes:
        del module.attributes[_ATTRIBUTE]


def cpu_of(module: ir.Operation) -> Cpu | None:
    name = module.attributes.get(_ATTRIBUTE)
    return None if name is None else cpu_named(getattr(name, "value", str(name)))


def mark_functions(module: ir.Operation) -> None:
    """Tells LLVM the CPU. A virtual machine may hide features that the host's name implies."""
    if (cpu := cpu_of(module)) is None:
        return
    features = ir.Attribute.parse(f"#llvm.target_features<{json.dumps(cpu.features)}>")
    for function in top_level(module, "llvm.func"):
        if function.regions[0].blocks:
            function.attributes["target_cpu"] = ir.StringAttr.get(cpu.name)
            if module.attributes[_ATTRIBUTE].value == NATIVE:
                function.attributes["target_features"] = features


def vector_unit_of(module: ir.Operation) -> VectorUnit:
    features = cpu.features if (cpu := cpu_of(module)) else []
    if "+avx512f" in features:
        return VectorUnit(512, 32)
    if platform.machine() == "x86_64":
        return VectorUnit(256 if "+avx" in features else 128, 16)
    return VectorUnit(128, 32)
