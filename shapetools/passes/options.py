"""A Python pass's keyword parameters, as pass options."""

import enum
import re
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from shapetools.errors import UsageError

_TRUTH = {"": True, "true": True, "1": True, "false": False, "0": False}


class Option(NamedTuple):
    parameter: str
    help: str
    type_name: str
    convert: Callable[[str], object]
    default: object
    default_text: str

    @property
    def name(self) -> str:
        return self.parameter.replace("_", "-")

    def value_of(self, text: str) -> object:
        if text == self.default_text:
            if self.default is REQUIRED:
                raise UsageError(f"the option '{self.name}' is required")
            return self.default
        try:
            return self.convert(text)
        except (KeyError, ValueError):
            raise UsageError(
                f"the option '{self.name}' takes {self.type_name}, not '{text}'"
            ) from None


REQUIRED = object()


def options_of(function: Callable[..., object]) -> list[Option]:
    """Help comes from lines of the form `name: text` in the docstring."""
    import inspect

    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].kind is inspect.Parameter.KEYWORD_ONLY:
        raise UsageError("it must take the op as its first argument")
    options = []
    for parameter in parameters[1:]:
        if parameter.kind not in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            raise UsageError(f"'{parameter}' cannot be a pass option")
        default = REQUIRED if parameter.default is parameter.empty else parameter.default
        annotation = parameter.annotation
        if annotation is parameter.empty:
            annotation = str if default in (None, REQUIRED) else type(default)
        elif isinstance(annotation, str):
            annotation = eval(annotation, getattr(inspect.unwrap(function), "__globals__", {}))
        type_name, convert = _converter(parameter.name, annotation)
        text = _text_of(default)
        if default in (None, REQUIRED) and convert is _truth:
            text = "unset"  # An empty text is the flag given without a value.
        described = re.search(rf"^\s*{parameter.name}: (.+)", function.__doc__ or "", re.M)
        help_text = described[1] if described else ""
        if text:
            help_text = f"{help_text} (default: {text})".lstrip()
        options.append(Option(parameter.name, help_text, type_name, convert, default, text))
    return options


def _truth(text: str) -> bool:
    return _TRUTH[text.lower()]


def _converter(parameter: str, annotation: Any) -> tuple[str, Callable[[str], object]]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is bool:
        return "bool", _truth
    if annotation in (int, float, str):
        return annotation.__name__, annotation
    if origin is typing.Literal:
        return _choices(arguments)
    if isinstance(annotation, enum.EnumMeta):
        return _choices(list(annotation))
    if origin in (typing.Union, types.UnionType) and arguments[1:] == (type(None),):
        return _converter(parameter, arguments[0])
    if (origin or annotation) in (list, tuple, Sequence):
        name, convert = _converter(parameter, arguments[0] if arguments else str)
        collect = tuple if (origin or annotation) is tuple else list
        return f"{name},...", lambda text: collect(
            convert(item.strip()) for item in text.split(",") if text
        )
    raise UsageError(
        f"the option '{parameter}' is {annotation}, but must be a bool, int, float, str, Literal"
        " or Enum, or a list or Optional of one"
    )


def _choices(values: Sequence[object]) -> tuple[str, Callable[[str], object]]:
    by_text = {_text_of(value): value for value in values}
    return "|".join(by_text), by_text.__getitem__


def _text_of(value: object) -> str:
    if value is None or value is REQUIRED:
        return ""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, list | tuple):
        return ",".join(map(_text_of, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
