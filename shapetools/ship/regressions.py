"""Compares `--canonicalize` with the shipped rules in place to `--canonicalize` without them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shapetools.check.examples import chunks_of
from shapetools.ship.stock import Failure, StockOpt

_FUNCTION = re.compile(r"(?m)^ *(?=\S*func\S* (?:\w+ )?@)")
_SYMBOL = re.compile(r"@([\w$.]+)")
_MAX_NAMES = 12


def is_alike(first: str | Failure, second: str | Failure) -> bool:
    """Whatever the order of their ops, since the plugin's driver hoists constants differently."""
    if isinstance(first, Failure) or isinstance(second, Failure):
        return isinstance(first, Failure) and isinstance(second, Failure)
    return _ops_in(first) == _ops_in(second)


def _ops_in(text: str) -> list[str]:
    return sorted(re.sub(r"[%#^][\w#$.-]+", "", text).split("\n"))


def names_in(texts: Sequence[str]) -> str:
    names = [f"@{name}" for text in texts for name in _SYMBOL.findall(_code_of(text))[:1]]
    rest = f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + rest


def _code_of(text: str) -> str:
    return re.sub(r"//.*", "", text)


def notes_on_existing_tests(stock: StockOpt, tests: Mapping[str, str]) -> Iterator[str]:
    """`tests` has the text of each of upstream's files, by its path."""
    for path, text in tests.items():
        chunks = [_code_of(chunk).strip() for chunk in chunks_of(text)]
        pairs = zip(stock.canonicalized(chunks), stock.outputs(chunks, "canonicalize"), strict=True)
        changed, unreadable = [], 0
        for chunk, (old, new) in zip(chunks, pairs, strict=True):
            if isinstance(old, Failure):
                unreadable += 1
            elif isinstance(new, Failure):
                changed.append(chunk)
            else:
                functions = zip(_FUNCTION.split(old), _FUNCTION.split(new), strict=False)
                changed += [first for first, second in functions if not is_alike(first, second)]
        if changed:
            yield f"the rules change these tests in {path}, so update them: {names_in(changed)}"
        else:
            yield f"the rules change none of {len(chunks) - unreadable} chunks in {path}"
        if unreadable:
            yield f"{unreadable} chunk(s) of {path} were not run, as this MLIR fails on them"
