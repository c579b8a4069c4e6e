"""The index of a compiled library, as it is stored beside the library in the cache."""

import json
from typing import NamedTuple


class Export(NamedTuple):
    """The function that the library exports for a rule."""

    symbol: str
    is_local: bool
    """See `CompiledCode.is_local`."""


Record = Export | str
"""A rule's function, or why the rule stays in Python."""


class DamagedEntry(Exception):
    """A file in the cache is not as it was written."""


class Index(NamedTuple):
    sha256: str
    """The checksum of the library."""
    records: list[Record]

    def to_json(self) -> str:
        return json.dumps({"sha256": self.sha256, "rules": self.records})


def parse_index(content: bytes) -> Index:
    try:
        data = json.loads(content)
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise DamagedEntry from None
    match data:
        case {"sha256": str(sha256), "rules": list(rules)}:
            return Index(sha256, [_parse_record(rule) for rule in rules])
    raise DamagedEntry


def _parse_record(data: object) -> Record:
    match data:
        case str(reason):
            return reason
        case [str(symbol), bool(is_local)]:
            return Export(symbol, is_local)
    raise DamagedEntry
