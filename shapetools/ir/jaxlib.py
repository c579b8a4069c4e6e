"""The MLIR inside jaxlib, which knows StableHLO. IR reaches it only as text or bytecode.

jaxlib always runs in a forked process, since it crashes on some IR that it does not expect.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import PlacedError, ShapetoolsError
from shapetools.ir.syntax import GENERIC
from shapetools.system.fork import Crash, in_a_fork

T = TypeVar("T")
EXTRA = "needs jaxlib: install the extra 'stablehlo', as with pip install '.[stablehlo]'"


class JaxlibError(PlacedError):
    """jaxlib has failed on some IR. The message is its first diagnostic."""


class JaxlibCrash(JaxlibError):
    """jaxlib has crashed on some IR, and so there is no location."""


class Jaxlib:
    """jaxlib's MLIR bindings, and a context with the dialects that JAX registers."""

    def __init__(self) -> None:
        from jaxlib.mlir import ir as jaxlib_ir
        from jaxlib.mlir import passmanager
        from jaxlib.mlir._mlir_libs import _stablehlo

        self.ir: Any = jaxlib_ir
        self.stablehlo: Any = _stablehlo
        self._manager: Any = passmanager.PassManager
        _stablehlo.register_stablehlo_passes()
        self.renew_context()

    def renew_context(self) -> None:
        """A context renames each resource whose name it has seen before."""
        from jaxlib.mlir._mlir_libs import _chlo, _jax_mlir_ext, _mlirHlo, _sdy, _stablehlo

        self.context: Any = self.ir.Context()
        self.context.enable_multithreading(False)
        self.context.allow_unregistered_dialects = True
        registry = self.ir.DialectRegistry()
        _jax_mlir_ext.register_dialects(registry)
        self.context.append_dialect_registry(registry)
        self.context.load_all_available_dialects()
        for module in (_chlo, _sdy, _stablehlo):
            module.register_dialect(self.context)
        _mlirHlo.register_mhlo_dialect(self.context)
        # Linalg is loaded only for a pass that builds it, and the input may have some already.
        self.run(self.parse(b"module {}"), "stablehlo-legalize-to-linalg")

    def parse(self, content: bytes) -> Any:
        """The locations name the file "-"."""
        return self.ir.Module.parse(content, self.context)

    def run(self, module: Any, pipeline: str) -> None:
        self._manager.parse(f"builtin.module({pipeline})", self.context).run(module.operation)

    def attempt(self, action: Callable[[], T]) -> T:
        """Runs `action` in a forked process. A diagnostic or a crash becomes a `JaxlibError`."""

        def explained() -> T:
            try:
                return action()
            except self.ir.MLIRError as error:
                raise _first_diagnostic(error) from None

        try:
            return in_a_fork(explained)
        except Crash as crash:
            # The fork inherits our crash handler, whose line would blame the pass that is running.
            lines = [line for line in str(crash).split("\n") if "shapetools: died" not in line]
            raise JaxlibCrash("jaxlib crashes on it" + "\n".join(lines)) from None

    def transform(self, op: ir.Operation, pipeline: str) -> bytes:
        """Runs jaxlib's passes on a copy of our module, and returns the result in generic form."""
        generic = GENERIC.apply_to(op)

        def transformed() -> bytes:
            module = self.parse(generic)
            self.run(module, pipeline)
            return GENERIC.apply_to(module.operation)

        return self.attempt(transformed)


@functools.cache
def find_jaxlib() -> Jaxlib | None:
    try:
        return Jaxlib()
    except ModuleNotFoundError as error:
        if error.name and error.name.partition(".")[0] == "jaxlib":
            return None
        raise ShapetoolsError(f"jaxlib is installed, but cannot be imported: {error}") from None
    except ImportError as error:
        raise ShapetoolsError(f"StableHLO {EXTRA}; this jaxlib does not fit: {error}") from None


def _first_diagnostic(error: Any) -> JaxlibError:
    for diagnostic in error.error_diagnostics:
        with ir.Context():
            location = ir.Location.from_attr(ir.Attribute.parse(str(diagnostic.location)))
            return JaxlibError(diagnostic.message, native.place_of(location))
    return JaxlibError(error.message)
