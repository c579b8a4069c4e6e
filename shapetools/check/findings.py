"""What a campaign gives, as data, as text and as lit tests."""

import json
import re
import shlex
import textwrap
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from shapetools.errors import UsageError

_NO_REASON = "no reason given"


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
            parts += [f"  {title}:", textwrap.indent(_bare(text), "    ")] if text else []
        if self.input is not None:
            values = zip(
                ("input", "before", "after"), (self.input, self.expected, self.actual), strict=True
            )
            parts += [f"  {title + ':':<8}{json.dumps(value)}" for title, value in values]
        return "\n".join(parts + [f"  test:   {self.reproducer}"] * ("\n" not in self.reproducer))


@dataclass
class Coverage:
    """Of one pattern or folder, in programs."""

    tried: int = 0
    fired: int = 0
    executed: int = 0
    reasons: Counter[str] = field(default_factory=Counter, repr=False)

    @property
    def reason(self) -> str:
        """Its commonest for declining."""
        if not self.tried:
            return "no program had an op that it is rooted on"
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
        coverage = {
            name: {"tried": one.tried, "fired": one.fired, "executed": one.executed}
            | (
                {"status": "checked" if one.executed else "not-executed"}
                if one.fired
                else {"status": "unchecked", "reason": one.reason}
            )
            for name, one in self.coverage.items()
        }
        findings = [asdict(finding) for finding in self.findings]
        whole = {"findings": findings, "coverage": coverage, "programs": self.programs}
        whole |= {"skipped": self.skipped, "interrupted": self.was_interrupted}
        # NaN and the infinities are no JSON.
        return json.dumps(json.loads(json.dumps(whole), parse_constant=str), indent=2)

    def __str__(self) -> str:
        width = max(map(len, ["pattern", *self.coverage]))
        lines = [f"skipped a chunk: {error}" for error in self.skipped]
        lines += [f"{finding}\n" for finding in self.findings]
        lines += [f"{'pattern':<{width}}     tried     fired  executed"] * bool(self.coverage)
        # Of upstream's C++ there are hundreds, and few give a reason.
        silent = [name for name in self.unchecked if self.coverage[name].reason == _NO_REASON]
        silent = silent if len(silent) > 8 else []
        for name, one in self.coverage.items():
            if name in silent:
                continue
            remark = "  its values were never compared" * (not one.executed)
            remark = remark if one.fired else f"  UNCHECKED: {one.reason}"
            lines.append(f"{name:<{width}}{one.tried:>10}{one.fired:>10}{one.executed:>10}{remark}")
        lines += textwrap.wrap(f"UNCHECKED: {', '.join(silent)}", 100) if silent else []
        summary = f"{len(self.findings)} finding(s) in {self.programs} programs"
        summary += f"; {len(self.unchecked)} pattern(s) never fired" * bool(self.unchecked)
        return "\n".join([*lines, summary + "; interrupted" * self.was_interrupted])


def _bare(text: str) -> str:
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
    return f"{header}{comments}{_bare(finding.before)}\n"
