"""Reads the files in `tests/cases`, whose README gives the header format."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

CASES_DIRECTORY = Path(__file__).parent.parent / "cases"


@dataclass(frozen=True)
class Case:
    path: Path
    text: str
    # Pairs of an argument list and its model-labelled outcome.
    calls: list
    # Names of the ops that must not remain after simplification.
    gone: list

    @property
    def name(self):
        return self.path.stem


def header_lines(text, key):
    return re.findall(rf"^// {key}: (.*)$", text, re.MULTILINE)


def read_case(path):
    text = Path(path).read_text(encoding="utf-8")
    calls = [tuple(map(json.loads, line.split(" -> "))) for line in header_lines(text, "call")]
    gone = [name for line in header_lines(text, "gone") for name in line.split()]
    return Case(Path(path), text, calls, gone)


def all_cases(prefix=""):
    return [read_case(path) for path in sorted(CASES_DIRECTORY.glob(f"{prefix}*.mlir"))]
