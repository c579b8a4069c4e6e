"""The results of a campaign, as data, as text and as lit tests."""

import json
import re
import shlex
import textwrap
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from shapetools.errors import UsageError

_NO_REASON = "no reason given"
_NEVER_TRIED = "no program had an op that it is rooted on"
_MAX_ALIKE_ROWS = 8
"""More unchecked rules than this, with the same uninformative reason, are listed together."""


@dataclass
class Finding:
    """One fault that `check_rewrites` found in a rule."""

    kind: str
    """"crash", "hang", "invalid-ir", "fold-type", "wrong-value" or "wrong-failure"."""
    pattern: str
    message: str
    before: str
    after: str = ""
    input: Any = None
    expected: Any = None
    actual: Any = None
    reproducer: str = ""
    """A lit test: its path if there is a report folder, and else its text."""

    def __str__(self) -> str:
        parts = [f"{self.kind} in {self.pattern}: {self.message}"]
        for title, text in (("before", self.before), ("after", self.after)):
            if text:
                parts += [f"  {title}:", textwrap.indent(_without_module(text), "    ")]
        if self.input is not None:
            values = zip(
                ("input", "before", "after"), (self.input, self.expected, self.actual), strict=True
            )
            parts += [f"  {title + ':':<8}{json.dumps(value)}" for title, value in values]
        if "\n" not in self.reproducer:  # It is a path.
            parts.append(f"  test:   {self.reproducer}")
        return "\n".join(parts)


@dataclass
class Coverage:
    """For one pattern or folder, the number of programs on which each thing happened."""

    tried: int = 0
    fired: int = 0
    executed: int = 0
    reasons: Counter[str] = field(default_factory=Counter, repr=False)

    @property
    def reason(self) -> str:
        """The rule's commonest reason for declining."""
        if not self.tried:
            return _NEVER_TRIED
        return next((text for text, _ in self.reasons.most_common() if text), _NO_REASON)


@dataclass
class CheckResult:
    """The findings of `check_rewrites`, and the coverage of each rule."""

    findings: list[Finding] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    programs: int = 0
    skipped: list[str] = field(default_factory=list)
    """The error of each chunk of the examples that does not parse."""
    was_interrupted: bool = False

    @property
    def unchecked(self) -> list[str]:
        """The patterns that never fired."""
        return [name for name, counts in self.coverage.items() if not counts.fired]

    def to_json(self) -> str:
        coverage = {name: _as_json(counts) for name, counts in self.coverage.items()}
        findings = [asdict(finding) for finding in self.findings]
        whole = {"findings": findings, "coverage": coverage, "programs": self.programs}
        whole |= {"skipped": self.skipped, "interrupted": self.was_interrupted}
        # JSON has no NaN and no infinities, so they become strings.
        return json.dumps(json.loads(json.dumps(whole), parse_constant=str), indent=2)

    def __str__(self) -> str:
        lines = [f"skipped a chunk: {error}" for error in self.skipped]
        lines += [f"{finding}\n" for finding in self.findings]
        lines += self._coverage_lines()
        summary = f"{len(self.findings)} finding(s) in {self.programs} programs"
        if self.unchecked:
            summary += f"; {len(self.unchecked)} pattern(s) never fired"
        if self.was_interrupted:
            summary += "; interrupted"
        return "\n".join([*lines, summary])

    def _coverage_lines(self) -> list[str]:
        # Upstream has hundreds of rules, and few of them give a reason.
        silent, untried = self._grouped(_NO_REASON), self._grouped(_NEVER_TRIED)
        rows = [name for name in self.coverage if name not in silent and name not in untried]
        width = max(map(len, ["pattern", *rows]))
        lines = [f"{'pattern':<{width}}     tried     fired  executed"] if rows else []
        lines += [f"{name:<{width}}{_as_columns(self.coverage[name])}" for name in rows]
        if silent:
            lines += textwrap.wrap(f"UNCHECKED: {', '.join(silent)}", 100)
        if untried:
            lines.append(
                f"UNCHECKED: no program had an op that these {len(untried)} are rooted on:"
                f" {', '.join(untried[:3])}, ... (--json lists all)"
            )
        return lines

    def _grouped(self, reason: str) -> list[str]:
        """The unchecked rules with this reason, if they are too many for a row each."""
        names = [name for name in self.unchecked if self.coverage[name].reason == reason]
        return names if len(names) > _MAX_ALIKE_ROWS else []


def _as_json(counts: Coverage) -> dict[str, int | str]:
    numbers = {"tried": counts.tried, "fired": counts.fired, "executed": counts.executed}
    if not counts.fired:
        return {**numbers, "status": "unchecked", "reason": counts.reason}
    return {**numbers, "status": "checked" if counts.executed else "not-executed"}


def _as_columns(counts: Coverage) -> str:
    numbers = f"{counts.tried:>10}{counts.fired:>10}{counts.executed:>10}"
    if not counts.fired:
        return f"{numbers}  UNCHECKED: {counts.reason}"
    if not counts.executed:
        return f"{numbers}  its values were never compared"
    return numbers


def _without_module(text: str) -> str:
    """The IR without the module that the printer puts around it."""
    match = re.fullmatch(r"module \{\n(.*)\}\n*", text, re.DOTALL)
    return textwrap.dedent(match[1] if match else text).rstrip()


def lit_test(finding: Finding, flags: list[str]) -> str:
    """Lit reads nothing after `END.`, so no text of the IR or of a message can be a command."""
    if any(not flag.isprintable() for flag in flags):
        raise UsageError("a path or a pipeline with a control character cannot go into a RUN line")
    quoted = " ".join(map(shlex.quote, flags)).replace("%", "%%")
    remarks = [f"{finding.kind} in {finding.pattern}: {finding.message}"]
    if finding.input is not None:
        remarks += [f"call: {json.dumps(finding.input)} -> {json.dumps(finding.expected)}"]
        remarks += [f"after the rewrite it gives {json.dumps(finding.actual)}"]
    comments = "".join(f"// {' '.join(remark.split())}\n" for remark in remarks)
    header = f"// RUN: shapetools check '%s' --as-is {quoted}\n// END.\n\n"
    return f"{header}{comments}{_without_module(finding.before)}\n"
