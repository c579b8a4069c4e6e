"""`@native_rewrite` and `@native_constraint`."""

import functools
import typing
from collections.abc import Callable
from typing import Any, NoReturn, overload

from shapetools.errors import UsageError
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.pdl.kinds import Kind, Slot, alternatives_in, slot_of
from shapetools.rewrite.rewriter import Rewriter

_KINDS = ", ".join(kind.annotation for kind in Kind)

defining_modules: dict[str, str] = {}
"""The module that defines each native so far, for a hint when a native is missing."""


class Native(Callback):
    """A function decorated with `@native_rewrite` or `@native_constraint`. It can be called."""

    def __init__(
        self, function: Callable[..., object], name: str | None, is_constraint: bool
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        super().__init__(function, "native constraint" if is_constraint else "native rewrite")
        self.name = self.pdl_name = name or self.name
        self.is_constraint = is_constraint
        self._takes_rewriter = False
        self.parameters: dict[str, Slot] = {}
        self.results: list[Slot] = []
        self._read_signature()
        self.result_kinds = [int(slot.kind) for slot in self.results]
        self._checks_classes = any(
            not slot.takes_all or slot.is_operation for slot in self.parameters.values()
        )
        defining_modules[self.name] = getattr(function, "__module__", "")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    @property
    def call(self) -> Callable[..., object]:
        """The function that the bridge calls, with a rewriter and the native's arguments."""
        if self.is_constraint:
            return self._constrain
        return self.function if self._takes_rewriter and not self._checks_classes else self._rewrite

    def _rewrite(self, rewriter: Rewriter, *arguments: Any) -> object:
        if mismatch := self._type_mismatch(arguments):
            raise UsageError(mismatch)
        return self._invoke(rewriter, arguments)

    def _constrain(self, _: None, *arguments: Any) -> tuple[bool, object]:
        if mismatch := self._type_mismatch(arguments):
            return False, mismatch
        rewriter = _ConstraintRewriter() if self._takes_rewriter else None
        answer = self._invoke(rewriter, arguments)
        reason = rewriter.reason if rewriter else None
        if reason is not None and answer is not None:
            raise UsageError(
                "it declined and then gave an answer; write `return rewriter.decline(...)`"
            )
        if reason is not None or (self.results and answer is None):
            return False, reason or ""
        if self.results:
            return True, answer
        if not isinstance(answer, bool):
            got = "None" if answer is None else type(answer).__name__
            raise UsageError(f"expected True or False, but got {got}")
        return answer, None if answer else ""

    def _type_mismatch(self, arguments: tuple[Any, ...]) -> str | None:
        if self._checks_classes:
            for (name, slot), argument in zip(self.parameters.items(), arguments, strict=True):
                if not slot.admits(argument):
                    classes = " or ".join(one.__name__ for one in slot.classes)
                    return f"'{name}' is not of class {classes}"
        return None

    def _invoke(self, rewriter: Rewriter | None, arguments: tuple[Any, ...]) -> object:
        if self._checks_classes:
            slots = zip(self.parameters.values(), arguments, strict=True)
            arguments = tuple(
                given.operation if slot.is_operation else given for slot, given in slots
            )
        if self._takes_rewriter:
            return self.function(rewriter, *arguments)
        return self.function(*arguments)

    def _read_signature(self) -> None:
        import inspect

        try:
            signature = inspect.signature(self.function, eval_str=True)
        except Exception as error:  # Evaluating an annotation runs the user's code.
            raise self.mistake(f"its annotations cannot be read: {error}") from None
        for position, parameter in enumerate(signature.parameters.values()):
            name, annotation = parameter.name, parameter.annotation
            is_rewriter = isinstance(annotation, type) and issubclass(annotation, Rewriter)
            if position == 0 and (
                is_rewriter or (name == "rewriter" and annotation is parameter.empty)
            ):
                self._takes_rewriter = True
            elif parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
                self.parameters[name] = self._slot(annotation, f"the parameter '{name}'")
            elif parameter.default is parameter.empty:
                raise self.mistake(f"PDL cannot pass '{parameter}'; a list stands for a range")
        self._read_results(signature.return_annotation)

    def _read_results(self, annotation: Any) -> None:
        if annotation is None and not self.is_constraint:
            return
        given = [one for one in alternatives_in(annotation) if one is not type(None)]
        if not self.is_constraint and len(given) < len(alternatives_in(annotation)):
            raise self.mistake("its result cannot be None, as only a constraint can decline")
        if self.is_constraint and given == [bool]:
            return
        parts = typing.get_args(given[0])
        if (
            len(given) == 1
            and typing.get_origin(given[0]) is tuple
            and ... not in parts
            and len(parts) > 1
        ):
            self.results = [self._slot(part, f"result {at}") for at, part in enumerate(parts)]
        else:
            others = f", a tuple of these, or {'bool' if self.is_constraint else 'None'}"
            whole = functools.reduce(lambda union, one: union | one, given)
            self.results = [self._slot(whole, "the result", others)]

    def _slot(self, annotation: Any, what: str, others: str = "") -> Slot:
        slot = slot_of(annotation)
        if slot is None:
            raise self.mistake(f"{what} must be annotated as one of {_KINDS}{others}")
        return slot


class _ConstraintRewriter(Rewriter):
    """Allows queries and `decline`, but no edits, since the pattern has not matched yet."""

    __slots__ = ("reason",)

    def __init__(self) -> None:
        self.reason: str | None = None

    def decline(self, reason: str = "") -> None:
        self.reason = str(reason)

    def __getattr__(self, name: str) -> NoReturn:
        if name == "_edits":
            raise UsageError("a constraint may not change the IR; do that in a native rewrite")
        raise AttributeError(f"a rewriter has no attribute '{name}'")


@overload
def native_rewrite(name: str | None = None, /) -> Callable[[Callable[..., object]], Native]: ...
@overload
def native_rewrite(function: Callable[..., object], /) -> Native: ...
def native_rewrite(name: Any = None, /) -> Any:
    """Makes a function a native rewrite, known to PDL as `name` or else by the function's name.

    The function's annotations are its PDL signature. It may take the `Rewriter` first, and returns
    None, one result, or a tuple of results.
    """
    return _decorate(name, is_constraint=False)


@overload
def native_constraint(name: str | None = None, /) -> Callable[[Callable[..., object]], Native]: ...
@overload
def native_constraint(function: Callable[..., object], /) -> Native: ...
def native_constraint(name: Any = None, /) -> Any:
    """Makes a function a native constraint, known to PDL as `name` or else by the function's name.

    The function returns a bool. A constraint with results returns the results, or None to fail. It
    also fails on an argument that is not of the annotated class. The function may take the
    `Rewriter` first, to give a reason with `decline`.
    """
    return _decorate(name, is_constraint=True)


def _decorate(name: Any, is_constraint: bool) -> Any:
    if callable(name):
        return Native(name, None, is_constraint)
    if not isinstance(name, str | None):
        raise UsageError(f"the name of a native is text, not {name!r}")
    return lambda function: Native(function, name, is_constraint)
