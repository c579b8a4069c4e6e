"""Takes the CHECK lines out of a lit file, and puts others in."""

import re
from collections.abc import Collection, Mapping

from shapetools.filecheck.escapes import LIT_KEYWORDS, directive_pattern
from shapetools.filecheck.outline import STRING_OR_COMMENT

_BOM = "\ufeff"
_EXPECTATION = re.compile(r"(expected-(?:error|warning|remark|note)(?:-re)? *@)([+-]\d+)")
_IGNORED_BY_FILECHECK = re.compile(r"(?<![\w-])(RUN|COM):")


class LitFile:
    """`lines` has the file's lines, without the directives of the given prefixes."""

    def __init__(self, text: str, prefixes: Collection[str]) -> None:
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        text = text.removeprefix(_BOM).replace("\r\n", "\n")
        leader = re.search(r"^[^\S\n]*(//|#|;)\s*RUN:", text, re.MULTILINE)
        self.comment = leader[1] if leader else "//"
        self._directive = re.compile(directive_pattern(prefixes))
        self.lines: list[str] = []
        self._origins: list[int] = []
        for number, line in enumerate(text.removesuffix("\n").split("\n")):
            kept = self._without_directive(line)
            doubles_a_gap = (
                kept == "" and self.lines[-1:] == [""] and self._origins[-1] < number - 1
            )
            if kept is not None and not doubles_a_gap:
                self.lines.append(kept)
                self._origins.append(number)

    def place_above(self, line: int) -> int:
        """Where checks can go above `line`, without separating it from its `expected-error`."""
        place = line
        while line > 0 and self.lines[line - 1].lstrip().startswith(self.comment):
            line -= 1
            if "// -----" in self.lines[line]:
                break
            if re.search(r"expected-[\w-]+ *@(below|\+)", self.lines[line]):
                place = line
        return place

    def text_with(self, insertions: Mapping[int, list[str]]) -> str:
        lines: list[str] = []
        moved: dict[int, int] = {}
        for index, line in enumerate(self.lines):
            lines += insertions.get(index, [])
            moved[self._origins[index]] = len(lines)
            lines.append(line)
        lines += insertions.get(len(self.lines), [])
        for old, new in moved.items():
            lines[new] = _retargeted(lines[new], old, moved)
        return self._bom + "".join(line + self._line_end for line in lines)

    def _without_directive(self, line: str) -> str | None:
        if line.lstrip().startswith(self.comment):
            start = 0
        else:
            line = STRING_OR_COMMENT.sub(self._with_keywords_escaped, line)
            comments = (m for m in STRING_OR_COMMENT.finditer(line) if m[0].startswith("//"))
            start = next((comment.start() for comment in comments), 0)
        directive = self._directive.search(line, start)
        if not directive or _IGNORED_BY_FILECHECK.search(line, 0, directive.start()):
            return line
        return line[: directive.start()].rstrip(" \t" + self.comment) or None

    def _with_keywords_escaped(self, match: re.Match[str]) -> str:
        """FileCheck and lit look into the IR's strings too. An escape leaves the IR the same."""
        if match[0].startswith("//") or self.comment != "//":
            return match[0]
        keywords = f"{self._directive.pattern}|{LIT_KEYWORDS}"
        return re.sub(keywords, lambda word: f"{word[0][:-1]}\\{ord(word[0][-1]):02X}", match[0])


def _retargeted(line: str, origin: int, moved: Mapping[int, int]) -> str:
    """Keeps an `expected-error @+2` pointing at its op."""

    def adjusted(match: re.Match[str]) -> str:
        target = moved.get(origin + int(match[2]))
        return match[0] if target is None else f"{match[1]}{target - moved[origin]:+}"

    return _EXPECTATION.sub(adjusted, line)
