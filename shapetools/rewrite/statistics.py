"""How often each pattern and folder was tried and applied."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Count(NamedTuple):
    """The statistics of one pattern or folder."""

    tried: int = 0
    """The number of attempts."""
    applied: int = 0
    """The number of attempts that changed the IR."""
    seconds: float = 0.0
    """The time of all attempts. Upstream's rules are timed only inside `debug_rewrites`."""


class Statistics(Mapping[str, Count]):
    """Maps the name of each pattern and folder to its `Count`. It prints as a table."""

    def __init__(self, *, converged: bool = True, changed: bool = False) -> None:
        self._counts: dict[str, Count] = {}
        self.converged: bool = converged
        """False if a limit stopped the driver before it reached a fixed point."""
        self.changed: bool = changed
        """Whether the IR was changed."""

    @property
    def applied(self) -> int:
        """The total number of applications."""
        return sum(count.applied for count in self._counts.values())

    def _add(self, name: str, tried: int, applied: int, seconds: float) -> None:
        old = self._counts.get(name, Count())
        self._counts[name] = Count(old.tried + tried, old.applied + applied, old.seconds + seconds)

    def __getitem__(self, name: str) -> Count:
        return self._counts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def __str__(self) -> str:
        rows = sorted(self.items(), key=lambda row: (-row[1].applied, -row[1].tried, row[0]))
        width = max(map(len, ["pattern", *self]))
        lines = [f"{'pattern':<{width}}  {'tried':>8}  {'applied':>8}  {'time (ms)':>10}"]
        for name, (tried, applied, seconds) in rows:
            lines.append(f"{name:<{width}}  {tried:>8}  {applied:>8}  {seconds * 1e3:>10.3f}")
        return "\n".join(lines)

    __repr__ = __str__
