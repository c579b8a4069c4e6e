"""The results of a campaign, as data, as text and as lit tests."""

import json
import re
import shlex
import textwrap
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from shapetools.errors import UsageError

_NO_REASON = "no reason given"
NEVER_TRIED = "no program had an op that it is rooted on"
IN_THE_OUTPUT = "in the output, "
"""Starts an obstacle that the rewrite itself has brought in."""
_MAX_UNJUDGED = 0.1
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
    in_pass: str = ""
    """The pass that ran the pattern, or that is itself at fault."""

    def __str__(self) -> str:
        parts = [f"{self.kind} in {self.pattern}: {self.message}"]
        if self.in_pass not in ("", self.pattern):
            parts.append(f"  pass:   {self.in_pass}")
        for title, text in (("before", self.before), ("after", self.after)):
            if text:
                parts += [f"  {title}:", textwrap.indent(without_module(text).rstrip(), "    ")]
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
    """For one pattern, folder or pass, the number of programs on which each thing happened."""

    tried: int = 0
    fired: int = 0
    executed: int = 0
    """A value that it rewrote was defined, and reached something that was compared."""
    reasons: Counter[str] = field(default_factory=Counter, repr=False)
    obstacles: Counter[str] = field(default_factory=Counter, repr=False)
    """What has kept programs on which it fired from being compared."""
    needed: int = 0
    """The verdict "passed" needs `executed` to be this high."""
    why_untried: str = field(default=NEVER_TRIED, repr=False)

    @property
    def reason(self) -> str:
        """The commonest obstacle, or if the rule never fired its commonest reason for declining."""
        if not self.tried:
            return self.why_untried
        counts = self.obstacles if self.fired else self.reasons
        return next((text for text, _ in counts.most_common() if text), _NO_REASON)

    @property
    def is_enough(self) -> bool:
        """The programs that were compared say nothing of outputs that have no meaning."""
        is_judged = self._unjudged.total() <= _MAX_UNJUDGED * self.fired
        return not self.needed or (self.executed >= self.needed and is_judged)

    @property
    def _unjudged(self) -> Counter[str]:
        return Counter({x: n for x, n in self.obstacles.items() if x.startswith(IN_THE_OUTPUT)})

    @property
    def shortfall(self) -> str:
        """What evidence is missing, or ""."""
        if not self.fired:
            return f"UNCHECKED: {self.reason}"
        if not self.executed:
            return f"its values were never compared: {self.reason}"
        if self.is_enough:
            return ""
        if self.executed >= self.needed:
            ((obstacle, count),) = self._unjudged.most_common(1)
            return f"on {count} others, {obstacle}"
        is_hindered = self.obstacles.total() > self.executed
        return f"{self.needed} are needed" + (f"; {self.reason}" if is_hindered else "")


@dataclass
class CheckResult:
    """The findings of `check_rewrites`, and the coverage of each rule."""

    findings: list[Finding] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)
    programs: int = 0
    skipped: list[str] = field(default_factory=list)
    """The error of each chunk of the examples that does not parse."""
    was_interrupted: bool = False
    gaps: list[str] = field(default_factory=list)
    """What was not compared and should have been, apart from the rows of `coverage`."""

    @property
    def verdict(self) -> Literal["wrong", "passed", "inconclusive"]:
        """It is "passed" only if each rule has been compared on as many programs as it needs."""
        return "wrong" if self.findings else "inconclusive" if self.doubts else "passed"

    @property
    def doubts(self) -> list[str]:
        """Why the verdict cannot be "passed", if there is no finding."""
        short = [
            f"{name}: compared on {counts.executed} program(s); {counts.shortfall}"
            for name, counts in self.coverage.items()
            if not counts.is_enough
        ]
        is_empty = not short and not any(one.executed for one in self.coverage.values())
        stopped = ["the run was interrupted"] if self.was_interrupted else []
        return [*short, *self.gaps, *stopped, *(["nothing was compared"] if is_empty else [])]

    @property
    def unchecked(self) -> list[str]:
        """The patterns that never fired."""
        return [name for name, counts in self.coverage.items() if not counts.fired]

    def to_json(self) -> str:
        coverage = {name: _as_json(counts) for name, counts in self.coverage.items()}
        findings = [asdict(finding) for finding in self.findings]
        whole: dict[str, object] = {
            "verdict": self.verdict,
            "findings": findings,
            "coverage": coverage,
        }
        whole |= {"programs": self.programs, "doubts": self.doubts}
        whole |= {"skipped": self.skipped, "interrupted": self.was_interrupted}
        # JSON has no NaN and no infinities, so they become strings.
        return json.dumps(json.loads(json.dumps(whole), parse_constant=str), indent=2)

    def __str__(self) -> str:
        lines = [f"skipped a chunk: {error}" for error in self.skipped]
        lines += [f"{finding}\n" for finding in self.findings]
        lines += self._coverage_lines()
        lines += self.gaps
        summary = f"{len(self.findings)} finding(s) in {self.programs} programs"
        if self.unchecked:
            summary += f"; {len(self.unchecked)} pattern(s) never fired"
        if self.was_interrupted:
            summary += "; interrupted"
        return "\n".join([*lines, f"{summary}; verdict: {self.verdict}"])

    def _coverage_lines(self) -> list[str]:
        # Upstream has hundreds of rules, and few of them give a reason.
        silent, untried = self._grouped(_NO_REASON), self._grouped(NEVER_TRIED)
        beside = [name for name, one in self.coverage.items() if one.executed and not one.needed]
        beside = beside if len(beside) > _MAX_ALIKE_ROWS else []
        rows = [name for name in self.coverage if name not in {*silent, *untried, *beside}]
        width = max(map(len, ["pattern", *rows]))
        lines = [f"{'pattern':<{width}}     tried     fired  executed"] if rows else []
        lines += [f"{name:<{width}}{_as_columns(self.coverage[name])}" for name in rows]
        if beside:
            lines.append(f"{len(beside)} more were compared on mutations only (--json lists all)")
        if silent:
            lines.append(
                f"UNCHECKED: {len(silent)} declined each time, without a reason:"
                f" {', '.join(silent[:3])}, ... (--json lists all)"
            )
        if untried:
            lines.append(
                f"UNCHECKED: no program had an op that these {len(untried)} are rooted on:"
                f" {', '.join(untried[:3])}, ... (--json lists all)"
            )
        return lines

    def _grouped(self, reason: str) -> list[str]:
        """The unchecked rules with this reason, if they are too many for a row each."""
        names = [name for name in self.unchecked if self.coverage[name].reason == reason]
        names = [name for name in names if not self.coverage[name].needed]
        return names if len(names) > _MAX_ALIKE_ROWS else []


def _as_json(counts: Coverage) -> dict[str, object]:
    status = "checked" if counts.executed else "not-executed" if counts.fired else "unchecked"
    row = {"tried": counts.tried, "fired": counts.fired, "executed": counts.executed}
    reason = {"reason": counts.shortfall if counts.executed else counts.reason}
    reason = {} if counts.executed and counts.is_enough else reason
    obstacles = {"obstacles": dict(counts.obstacles.most_common())} if counts.obstacles else {}
    return {**row, "needed": counts.needed, "status": status, **reason, **obstacles}


def _as_columns(counts: Coverage) -> str:
    numbers = f"{counts.tried:>10}{counts.fired:>10}{counts.executed:>10}"
    return f"{numbers}  {counts.shortfall}".rstrip()


def without_module(text: str) -> str:
    """The IR without the module that the printer puts around it."""
    match = re.fullmatch(r"module \{\n(.*\n)\}\n*", text, re.DOTALL)
    return textwrap.dedent(match[1] if match else text)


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
    return f"{header}{comments}{without_module(finding.before).rstrip()}\n"
