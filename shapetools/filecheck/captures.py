"""Turns lines of IR into FileCheck patterns, with a variable for each name that may change."""

import re
from collections import Counter
from collections.abc import Collection

from shapetools.filecheck.escapes import escaped
from shapetools.filecheck.outline import NAME, RESULTS, STRING_OR_COMMENT, code_of
from shapetools.filecheck.source_names import SourceNames

_TOKEN = re.compile(rf"{STRING_OR_COMMENT.pattern}|(?P<name>[%^]{NAME}|[#!][A-Za-z_][\w$.]*)")
_HEAD = re.compile(rf'\s*(?P<results>{RESULTS})?"?(?P<op>[\w$.]*)')
_ALIAS = re.compile(rf"([#!]{NAME}) = ")


class Captures:
    """The variables of one chunk of output. Call `pattern` on the chunk's lines in order."""

    def __init__(self, lines: list[str], names: SourceNames, prefixes: Collection[str]) -> None:
        self._source_names = names
        self._prefixes = prefixes
        self._aliases = {alias[1] for alias in map(_ALIAS.match, lines) if alias}
        self._regions: list[dict[str, str]] = [{}]
        self._taken_globals, self._taken_locals = _Variables(), _Variables()

    def start_function(self) -> None:
        self._taken_locals = _Variables()

    def pattern(self, number: int, line: str, is_top_level: bool) -> str:
        code = code_of(line).strip()
        if code.startswith("}") and len(self._regions) > 1:
            self._regions.pop()
        head = _HEAD.match(line)
        assert head
        here = self._regions[-1]
        # What an op defines beside its results belongs to the region that it opens.
        inner = {} if code.endswith("{") else here

        pieces, done = [], 0
        for token in _TOKEN.finditer(line):
            name = token["name"]
            if not name or (name[0] in "#!" and name not in self._aliases):
                continue
            is_result = token.start() < head.end("results")
            if name in self._aliases:
                visible = [self._regions[0]]
            elif is_result or name[0] == "^":
                visible = [here]
            elif line.startswith(": ", token.end()):
                visible = [inner]
            else:
                visible = [inner, *reversed(self._regions)]

            variable = next((region[name] for region in visible if name in region), None)
            if variable is None:
                role = _role(self._source_names.get((number, name)), token, head["op"], is_result)
                # With --enable-var-scope, which upstream sets, only these outlive a label.
                is_global = name in self._aliases or (is_top_level and is_result)
                taken = self._taken_globals if is_global else self._taken_locals
                visible[0][name] = taken.unique(f"${role}" if is_global else role)
                variable = f"{visible[0][name]}:.+"
            pieces += [
                escaped(line[done : token.start()], self._prefixes),
                f"{name[0]}[[{variable}]]",
            ]
            done = token.end()

        if inner is not here:
            self._regions.append(inner)
        return "".join(pieces) + escaped(line[done:], self._prefixes)


class _Variables:
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_suffix = Counter[str]()

    def unique(self, role: str) -> str:
        variable = role
        while variable in self._taken:
            self._last_suffix[role] += 1
            variable = f"{role}_{self._last_suffix[role]}"
        self._taken.add(variable)
        return variable


def _role(source_name: str | None, token: re.Match[str], op: str, is_result: bool) -> str:
    if source_name and not re.fullmatch(r"%(arg|v|val_?)?\d+", source_name):
        return _variable(source_name[1:])
    printed = token["name"][1:]
    if printed.isdigit():
        if is_result:
            return _variable(op.rpartition(".")[2])
        return "BLOCK_ARG" if token.string.startswith(": ", token.end()) else "DEFINED_BELOW"
    if token.string.endswith(".for ", 0, token.start()):
        return "IV"
    # The printer appends a constant's type, and a number to tell equal names apart.
    return _variable(re.sub(r"(?<=\d)_[su]?i\d+|_\d+$", "", printed))


def _variable(name: str) -> str:
    name = re.sub(r"-(?=\d)", "_minus_", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    name = "_".join(re.findall(r"[A-Za-z0-9]+", name)).upper()
    return name if name[:1].isalpha() else f"RESULT{name}"
