"""The results of `prove`, as data and as text."""

import json
import textwrap
from dataclasses import asdict, dataclass, field

from shapetools.check.findings import Finding
from shapetools.prove.pairs import Verdict


@dataclass
class Proof:
    """What `prove_rewrites` has found out about one rule."""

    verdict: Verdict
    """"proved", "bounded", "refuted" or "unknown"."""
    claim: str
    """What is proved, what is wrong, or why neither is known."""
    forms: list[str] = field(default_factory=list)
    """The programs that the claim is about."""
    counterexample: Finding | None = None
    """The interpreter has confirmed it."""


@dataclass
class ProofResult:
    """A `Proof` for each rule, pass or function, by name."""

    rules: dict[str, Proof] = field(default_factory=dict)

    @property
    def counterexamples(self) -> list[Finding]:
        return [one.counterexample for one in self.rules.values() if one.counterexample]

    def to_json(self) -> str:
        # JSON has no NaN and no infinities, so they become strings.
        return json.dumps(json.loads(json.dumps(asdict(self)), parse_constant=str), indent=2)

    def __str__(self) -> str:
        parts = []
        for name, proof in self.rules.items():
            claim = textwrap.fill(proof.claim, 98, break_long_words=False, break_on_hyphens=False)
            details = str(proof.counterexample) if proof.counterexample else claim
            parts.append(f"{name}: {proof.verdict}\n{textwrap.indent(details, '  ')}")
        return "\n".join(parts)
